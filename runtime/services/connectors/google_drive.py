from msgspec.structs import replace

from runtime.engine.errors import StepError, TooLarge
from runtime.engine.values import Value
from runtime.outgoing.credentials.services import GoogleDrive
from runtime.outgoing.files import MAX_FILE_BYTES
from runtime.outgoing.http import parse_address
from runtime.outgoing.mail_addresses import one_address
from runtime.services.calling import Caller
from runtime.services.connectors.declaring import a_file, by_cursor, fields, id_in, most
from runtime.services.operations import Calls, Connector, Input, Operation, Values
from runtime.services.requests import Ask

_ABOUT = "id,name,mimeType,size,modifiedTime,webViewLink"
_LISTED = f"kind,incompleteSearch,nextPageToken,files({_ABOUT})"
_EVERYWHERE = {"supportsAllDrives": True}
_ONE = _EVERYWHERE | {"fields": _ABOUT}
_NATIVE = "application/vnd.google-apps."
_EXPORTS = {
    "pdf": "application/pdf",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "txt": "text/plain",
}
_SAMPLE = {"id": "", "name": "", "type": "", "size": None, "changedAt": "", "link": ""}

_id = id_in(r"(?:^|/d/|/folders/|[?&]id=)([\w-]{15,}|root)(?:$|[/?#&])", "a link from Google Drive, or an ID")
_FILE = Input("file", "File", "Paste its link, or pick its ID.", "text", True, "path", ("id",), read=_id)
_FOLDER = Input("folder", "In the folder", "Paste its link. If empty, My Drive.", read=_id, narrows=True)
_plain = fields(id="id", name="name", type="mimeType", size="size", changedAt="modifiedTime", link="webViewLink")


def _about(file: Value) -> Value:
    return _plain(file) | {"size": int(file["size"]) if "size" in file else None}


def _quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _find_files(caller: Caller, values: Values) -> Calls:
    terms = {"name": "name contains {}", "folder": "{} in parents"}
    search = [
        "trashed = false",
        *(term.format(_quoted(values[name])) for name, term in terms.items() if name in values),
    ]
    query = {"q": " and ".join(search), "orderBy": "modifiedTime desc", "pageSize": min(values.get("most", 1000), 1000)}
    query |= _EVERYWHERE | {"includeItemsFromAllDrives": True, "fields": _LISTED}
    if "folder" not in values:  # Otherwise Google leaves out what the account never opened in a shared drive.
        query["corpora"] = "allDrives"
    files = yield from caller.rows(Ask("GET", "/drive/v3/files", query=query), by_cursor("files"), values.get("most"))
    return [_about(file) for file in files]


def _save_file(caller: Caller, values: Values) -> Calls:
    file = values["file"]
    about = {"name": values.get("name", file.get("name"))} | (
        {"parents": [values["folder"]]} if "folder" in values else {}
    )
    begin = Ask("POST", "/upload/drive/v3/files", query=_ONE | {"uploadType": "resumable"}, body=about, does="read")
    begin.headers["X-Upload-Content-Type"] = file.get("type") or "application/octet-stream"
    session = yield from caller.make(caller.call_for(begin))
    # It is this request that makes the file, and a retry of the run would begin another session.
    upload = Ask("PUT", "", body=file, send="file")
    reply = yield from caller.make(caller.call_for(upload, parse_address(session["headers"]["location"], encoded=True)))
    return _about(reply["body"])


def _fetch_file(caller: Caller, values: Values) -> Calls:
    about = _about((yield from caller.ask(Ask("GET", "/drive/v3/files/{file}", values, _ONE))))
    if about["type"] in {f"{_NATIVE}folder", f"{_NATIVE}shortcut"}:
        raise StepError(f"“{about['name']}” is a folder or a shortcut; give the link of a file", permanent=True)
    if about["type"].startswith(_NATIVE):
        ending = values.get("format", "xlsx" if about["type"].endswith("spreadsheet") else "pdf")
        query = {"mimeType": _EXPORTS[ending]}
        ask = Ask("GET", "/drive/v3/files/{file}/export", values, query, save_as=f"{about['name']}.{ending}")
    elif (about["size"] or 0) > MAX_FILE_BYTES:
        raise TooLarge(f"“{about['name']}” is larger than {MAX_FILE_BYTES >> 20} MiB, the most that can be fetched")
    else:
        ask = Ask("GET", "/drive/v3/files/{file}", values, _EVERYWHERE | {"alt": "media"}, save_as=about["name"])
    return about | {"file": (yield from caller.ask(ask))}


CONNECTOR = Connector(
    GoogleDrive,
    (
        Operation(
            key="save_file",
            title="Save a file to Google Drive",
            summary="Upload a file to a folder",
            help="Uploads the file as a new one, even if the folder has one of that name, and sends its link.",
            synonyms=("upload", "store", "add", "backup", "put", "attachment"),
            card="Save {file}",
            inputs=(
                Input("file", "File", type="file", required=True, read=a_file),
                _FOLDER,
                Input("name", "Name", "If empty, the file's own."),
            ),
            course=_save_file,
            sample=_SAMPLE,
        ),
        Operation(
            key="fetch_file",
            title="Fetch a file from Google Drive",
            summary="Download a file, or export a document",
            help="Sends the file as the field “file”, which Read table or a mail can take. It may have up to 200 MiB.",
            synonyms=("download", "get", "read", "export", "pdf", "docs"),
            inputs=(
                _FILE,
                Input(
                    "format",
                    "Google's own documents become",
                    "If not set, a spreadsheet becomes Excel, and all else PDF.",
                    choices={"pdf": "PDF", "xlsx": "Excel", "docx": "Word", "txt": "Text"},
                ),
            ),
            course=_fetch_file,
            sample=_SAMPLE | {"file": None},
        ),
        Operation(
            key="find_files",
            title="Find files in Google Drive",
            summary="List files by folder or name",
            help="Sends a list of files and folders, those changed last first.",
            synonyms=("search", "list", "folder", "look up"),
            inputs=(
                replace(_FOLDER, help="Paste its link. If empty, anywhere."),
                Input(
                    "name", "Name begins with", "Google also finds it at the beginning of a later word.", narrows=True
                ),
                most("files"),
            ),
            course=_find_files,
            sample=[_SAMPLE],
        ),
        Operation(
            key="create_folder",
            title="Create a Google Drive folder",
            summary="Make a new folder",
            help="Makes a folder, even if there is one of that name, and sends its link.",
            synonyms=("new", "make", "add", "directory"),
            card="Create “{name}”",
            method="POST",
            path="/drive/v3/files",
            query=_ONE,
            body={"mimeType": f"{_NATIVE}folder"},
            inputs=(
                Input("name", "Name", "", "text", True, "body", ("name",)),
                replace(_FOLDER, place="body", at=("parents",), read=lambda text: [_id(text)]),
            ),
            shape=_about,
            sample=_SAMPLE,
        ),
        Operation(
            key="share",
            title="Share a Google Drive file",
            summary="Give a person access to a file or folder",
            help="Shares a file or a folder with one mail address.",
            synonyms=("permission", "access", "invite", "folder"),
            card="Share with {email}",
            method="POST",
            path="/drive/v3/files/{id}/permissions",
            query=_EVERYWHERE,
            body={"type": "user"},
            inputs=(
                replace(_FILE, label="File or folder"),
                Input(
                    "email",
                    "With",
                    "A mail address.",
                    "text",
                    True,
                    "body",
                    ("emailAddress",),
                    read=lambda text: one_address(text).addr_spec,
                ),
                Input(
                    "role",
                    "They may",
                    required=True,
                    place="body",
                    at=("role",),
                    choices={"reader": "Read", "commenter": "Comment", "writer": "Edit"},
                    default="reader",
                ),
                Input(
                    "notify",
                    "Tell them by mail",
                    "",
                    "boolean",
                    False,
                    "query",
                    ("sendNotificationEmail",),
                    default=True,
                ),
            ),
            shape=fields(id="id", role="role"),
            sample={"id": "", "role": ""},
        ),
    ),
    synonyms=("gdrive", "storage", "documents"),
)
