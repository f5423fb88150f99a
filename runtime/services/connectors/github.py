from collections.abc import Callable

from msgspec.structs import replace

from runtime.engine.values import Value, shorten
from runtime.outgoing.credentials.services import GitHub
from runtime.outgoing.paging import Paging
from runtime.services.calling import Caller
from runtime.services.connectors.declaring import MAX_PAGES, fields, id_in, most, named
from runtime.services.operations import Calls, Connector, Input, Operation, Values
from runtime.services.requests import ask_for

_owner_and_name = id_in(
    r"^(?:https?://[^/]+/)?([\w.-]+/[\w.-]+?)(?:\.git)?(?:[/?#].*)?$",
    "a repository such as owner/name, or a link to one",
)
_REPOSITORY = Input(
    "repository",
    "Repository",
    "Its link, or its owner and name.",
    required=True,
    place="path",
    placeholder="owner/name",
    read=lambda text: dict(zip(("owner", "name"), _owner_and_name(text).split("/"), strict=True)),
)
_NUMBER = Input("number", "Number", "Of the issue or pull request.", "integer", True, "path", ("number",))
_STATES = {"open": "Open", "closed": "Closed", "all": "All"}
_STATE = Input("state", "State", "", "text", False, "query", ("state",), choices=_STATES, default="open")
_TITLE = Input("title", "Title", "", "text", True, "body", ("title",))
_TEXT = Input("text", "Text", "In Markdown.", "text", False, "body", ("body",), is_long=True)
_LABELS = Input("labels", "Labels", "Put commas between several.", "list", False, "body", ("labels",), members="text")
_ASSIGNEES = replace(_LABELS, name="assignees", label="Assigned to", help="User names.", at=("assignees",))
_PAGES = Paging.model_validate({"by": "link", "maxPages": MAX_PAGES})
_FULL_PAGES = {"per_page": 100}

_ABOUT = {"number": "number", "title": "title", "text": "body", "state": "state", "author": "user.login"}
_ABOUT |= {"link": "html_url", "createdAt": "created_at", "updatedAt": "updated_at"}
_SAMPLE = dict.fromkeys(_ABOUT, "") | {"number": 1, "labels": [], "assignees": []}


def _with_people(**more: str) -> Callable[[Value], Value]:
    plain = fields(**_ABOUT, **more)
    return lambda issue: (
        plain(issue)
        | {
            "labels": [label["name"] for label in issue.get("labels") or ()],
            "assignees": [person["login"] for person in issue.get("assignees") or ()],
        }
    )


_issue = _with_people()


def _list_issues(caller: Caller, values: Values) -> Calls:
    """GitHub counts pull requests among the issues."""

    def issues_in(rows: list[Value]) -> list[Value]:
        return [row for row in rows if "pull_request" not in row]

    limit = values.get("most")
    ask = ask_for(_LIST_ISSUES, values)
    reply = yield from caller.pages(ask, _PAGES, lambda rows: limit is not None and len(issues_in(rows)) >= limit)
    return [_issue(row) for row in issues_in(reply["body"])[:limit]]


def _saving_an_issue(operation: Operation) -> Operation:
    """GitHub leaves out the labels and people that the account may not set, and answers as if all were well."""

    def save(caller: Caller, values: Values) -> Calls:
        issue = _issue((yield from caller.ask(ask_for(operation, values))))
        asked = [(name, kind) for kind in ("labels", "assignees") for name in values.get(kind, ())]
        if dropped := [f"“{name}”" for name, kind in asked if named(issue[kind], name) is None]:
            caller.warn(
                f"GitHub saved issue {issue['number']} without {shorten(', '.join(dropped), 200)}. Setting labels and "
                "people takes an account that may push to the repository."
            )
        return issue

    return replace(operation, course=save)


_LIST_ISSUES = Operation(
    key="list_issues",
    title="List GitHub issues",
    summary="List a repository's issues, newest first",
    help="Sends a list of issues, without pull requests.",
    synonyms=("find", "get", "search", "tickets", "bugs"),
    card="List the issues of {repository}",
    path="/repos/{owner}/{name}/issues",
    query=_FULL_PAGES,
    inputs=(
        _REPOSITORY,
        _STATE,
        replace(_LABELS, label="With all these labels", place="query", style=",", narrows=True),
        most("issues"),
    ),
    course=_list_issues,
    sample=[_SAMPLE],
)

CONNECTOR = Connector(
    GitHub,
    (
        _saving_an_issue(
            Operation(
                key="create_issue",
                title="Create a GitHub issue",
                summary="Open an issue in a repository",
                help="Opens an issue, and sends its number and link. Labels and people need an account that may push "
                "to the repository.",
                synonyms=("add", "new", "open", "ticket", "bug", "report"),
                card="Open “{title}” in {repository}",
                method="POST",
                path="/repos/{owner}/{name}/issues",
                inputs=(_REPOSITORY, _TITLE, _TEXT, _LABELS, _ASSIGNEES),
                sample=_SAMPLE,
            )
        ),
        _saving_an_issue(
            Operation(
                key="change_issue",
                title="Change a GitHub issue",
                summary="Close, reopen, rename or label an issue",
                help="What you leave empty stays as it is. Labels and people replace those that the issue has.",
                synonyms=("update", "edit", "close", "assign", "ticket"),
                card="Change issue {number} in {repository}",
                method="PATCH",
                path="/repos/{owner}/{name}/issues/{number}",
                repeat_safe=True,
                body={},
                inputs=(
                    _REPOSITORY,
                    _NUMBER,
                    Input("state", "State", place="body", at=("state",), choices={"open": "Open", "closed": "Closed"}),
                    replace(_TITLE, required=False),
                    _TEXT,
                    _LABELS,
                    _ASSIGNEES,
                ),
                sample=_SAMPLE,
            )
        ),
        Operation(
            key="comment",
            title="Comment on GitHub",
            summary="Add a comment to an issue or a pull request",
            help="Adds a comment, and sends its link.",
            synonyms=("reply", "answer", "note", "create"),
            card="Comment on {number} in {repository}",
            method="POST",
            path="/repos/{owner}/{name}/issues/{number}/comments",
            inputs=(_REPOSITORY, _NUMBER, replace(_TEXT, required=True)),
            shape=fields(id="id", link="html_url"),
            sample={"id": 0, "link": ""},
        ),
        _LIST_ISSUES,
        Operation(
            key="list_pull_requests",
            title="List GitHub pull requests",
            summary="List a repository's pull requests, newest first",
            help="Sends a list of pull requests.",
            synonyms=("find", "get", "prs", "review", "merge"),
            card="List the pull requests of {repository}",
            path="/repos/{owner}/{name}/pulls",
            query=_FULL_PAGES,
            inputs=(_REPOSITORY, _STATE, most("pull requests")),
            paging=_PAGES,
            shape=_with_people(isDraft="draft", branch="head.ref", mergedAt="merged_at"),
            sample=[_SAMPLE | {"isDraft": False, "branch": "", "mergedAt": None}],
        ),
        Operation(
            key="latest_release",
            title="Get the latest GitHub release",
            summary="See a repository's newest full release",
            help="Sends the newest release that is no draft or pre-release. It fails if there is none.",
            synonyms=("version", "tag", "changelog", "find"),
            card="The latest release of {repository}",
            path="/repos/{owner}/{name}/releases/latest",
            inputs=(_REPOSITORY,),
            shape=fields(tag="tag_name", title="name", text="body", link="html_url", publishedAt="published_at"),
            sample=dict.fromkeys(["tag", "title", "text", "link", "publishedAt"], ""),
        ),
    ),
    synonyms=("git", "repository", "repo", "code"),
)
