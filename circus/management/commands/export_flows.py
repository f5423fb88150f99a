from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from accounts.audit import COMMAND_LINE, record
from circus.flow_commands.base import FlowCommand, Unusable, add_workspace_argument, chosen_workspace, tell
from editor.flow_files.exporting import export_flows
from runtime.models import Flow


class Command(FlowCommand):
    help = "Write a workspace's flows to a folder, one file each, without secrets or pinned results."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER")
        parser.add_argument(
            "--flow", action="append", default=[], help="Only this one, by name or id, and its sub flows."
        )
        parser.add_argument("--published", action="store_true", help="The published versions, and not the drafts.")
        parser.add_argument("--overwrite", action="store_true", help="Replace changes to files that are not imported.")
        add_workspace_argument(parser)

    def act(self, **options: Any) -> int:
        workspace, folder = chosen_workspace(options["workspace"]), options["folder"]
        flows = list(Flow.objects.filter(workspace=workspace).order_by("created_at"))
        if options["published"]:
            flows = [flow for flow in flows if flow.published_id]
        chosen = [] if options["flow"] else [flow for flow in flows if not flow.is_archived]
        for wanted in options["flow"]:
            if not (found := [flow for flow in flows if wanted.casefold() in (flow.name.casefold(), str(flow.pk))]):
                raise Unusable(f"“{workspace}” has no {'published ' if options['published'] else ''}flow “{wanted}”.")
            chosen += found
        try:
            written = export_flows(
                workspace.pk, chosen, folder, published=options["published"], overwrite=options["overwrite"]
            )
        except OSError as error:
            raise Unusable(f"{error.filename or folder} cannot be written ({error.strerror}).") from None
        for each in written:
            tell(f"{each.path}: {'written' if each.has_changed else 'unchanged'}", is_result=True)
        if written:
            record(COMMAND_LINE, workspace.pk, "exported flows", details=f"{len(written):,} in all", repeats=True)
        else:
            tell(f"“{workspace}” has no flows to export.")
        return 0
