from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.template.defaultfilters import pluralize

from circus.flow_commands.base import HAS_ERRORS, FlowCommand, tell, tell_problems
from circus.flow_commands.loading import load
from editor.flow_files.documents import read_documents
from editor.flow_files.linking import problems_where
from runtime.engine.problems import Problem
from runtime.secrets import ways_in_clear
from runtime.versions import HasProblems

_ABOUT_THE_WORKSPACE = {"CANNOT_BE_ASKED"}


class Command(FlowCommand):
    help = (
        "Find the problems that the editor would, in flow files and their sub flows. It needs no installation and no "
        "secrets. Exit status: 0 no errors, 1 errors, 2 a file cannot be read. Without a file, this is Django's check."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="FILE", help="A flow file, or a folder of them.")
        parser.add_argument("--strict", action="store_true", help="Fail for warnings too.")

    def act(self, **options: Any) -> int:
        _, documents = read_documents(options["paths"])
        imported = {each.document: each for each in load(documents, {})}
        found: list[Problem] = []
        called = {child for document in documents for child in document.calls.values()}
        for document, each in imported.items():
            # A sub flow that cannot be published here, be it only for want of a secret, is no fault of its caller.
            children = [imported[child].flow for child in document.calls.values()]
            unpublished = {str(child.pk): "" for child in children if not child.published}
            problems = each.problems([*each.lacks, *problems_where(each.file, unpublished)])
            problems = [problem for problem in problems if problem.code not in _ABOUT_THE_WORKSPACE]
            problems += (
                Problem("SECRET_IN_FILE", node_id, f"“{path[-1]}” is a secret. Move it to a variable, under “needs”.")
                for node_id, *path in ways_in_clear(document.file)
            )
            tell_problems(document.path, problems, is_result=True)
            found += problems
            if document in called:
                with suppress(HasProblems):
                    each.publish()
        errors = sum(problem.is_error for problem in found)
        counts = {"flow": len(documents), "error": errors, "warning": len(found) - errors}
        tell(", ".join(f"{count:,} {word}{pluralize(count)}" for word, count in counts.items()), is_result=True)
        return HAS_ERRORS if errors or (found and options["strict"]) else 0
