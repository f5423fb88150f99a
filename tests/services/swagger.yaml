swagger: "2.0"
info: {title: Pets, version: "1"}
host: pets.example
basePath: /v2
schemes: [http, https]
security: [{account: [pets]}]
securityDefinitions:
  password: {type: basic}
  account: {type: oauth2, flow: accessCode, authorizationUrl: /sign-in, tokenUrl: /token, scopes: {pets: All pets}}
parameters:
  kinds: {name: kinds, in: query, type: array, items: {type: string}}
paths:
  /pets:
    get:
      parameters:
        - $ref: "#/parameters/kinds"
        - {name: tags, in: query, type: array, items: {type: string}, collectionFormat: multi}
        - {name: ids, in: query, type: array, items: {type: integer}, collectionFormat: pipes}
      responses:
        200: {schema: {type: array, items: {$ref: "#/definitions/Pet"}}}
    post:
      security: [{password: []}]
      parameters: [{name: pet, in: body, required: true, schema: {$ref: "#/definitions/Pet"}}]
    delete:
      parameters: [{$ref: "other.yaml#/which"}]
  /pets/{id}/scan:
    parameters: [{name: id, in: path, required: true, type: integer}]
    post:
      parameters:
        - {name: scan, in: formData, required: true, type: file}
        - {name: notes, in: formData, type: array, items: {type: string}}
definitions:
  Pet:
    required: [name]
    properties:
      name: {type: string}
      age: {type: integer}
