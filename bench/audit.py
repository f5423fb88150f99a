"""How fast the audit trail and admin's people answer with a million entries and 100,000 people, on each database."""

from contextlib import ExitStack, closing

from bench.history import report
from tests.support.installation import Installation
from tests.support.servers import Postgres
from tests.support.team import Visitor

ENTRIES, PEOPLE = 1_000_000, 100_000
TRAIL, IN_ADMIN = "/api/v1/workspaces/1/audit/", "/admin/accounts/auditentry/"
PAGES = {
    "the trail": TRAIL,
    "the trail, one person": f"{TRAIL}?search=person77@",
    "the trail, a word in all": f"{TRAIL}?search=published",
    "the trail, a word in none": f"{TRAIL}?search=zebra",
    "admin's trail": IN_ADMIN,
    "admin's trail, a workspace": f"{IN_ADMIN}?workspace__id__exact=1",
    "admin's trail, one person": f"{IN_ADMIN}?q=person77@",
    "admin's trail, a word in all": f"{IN_ADMIN}?q=published",
    "admin's trail, a word in none": f"{IN_ADMIN}?q=zebra",
    "admin's people": "/admin/accounts/user/",
    "admin's people, a search": "/admin/accounts/user/?q=person77@",
    "admin's page of a person": "/admin/accounts/user/1/change/",
    "admin's page of a workspace": "/admin/accounts/workspace/1/change/",
}


def fill():
    """Runs inside the installation."""
    from django.db import connection

    from runtime.store.sql import Sql

    sql = Sql()
    numbers = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %s)"
    sql.execute(
        f"""{numbers} INSERT INTO accounts_auditentry (at, who, action, about, details, path, times, workspace_id)
        SELECT CURRENT_TIMESTAMP, 'person' || (n %% 500) || '@example.com', 'published', 'Flow ' || (n %% 3000),
        'Version ' || (n / 3000), '', 1, 1 FROM numbers""",
        [ENTRIES],
    )
    sql.execute(
        f"""{numbers} INSERT INTO accounts_user (email, name, password, is_active, is_superuser, created_at)
        SELECT 'person' || n || '@example.com', 'Person ' || n, '!', true, false, CURRENT_TIMESTAMP FROM numbers""",
        [PEOPLE],
    )
    if connection.vendor == "postgresql":
        sql.execute("VACUUM ANALYZE")
    print("Filled")


def main():
    for name in ("SQLite", "PostgreSQL"):
        with ExitStack() as stack:
            database = (
                {"DATABASE_URL": stack.enter_context(closing(Postgres())).new_database()} if name != "SQLite" else {}
            )
            circus = stack.enter_context(closing(Installation("memory", environment=database, start=False)))
            circus.command("shell", "-c", "from bench.audit import fill; fill()")
            circus.start()
            admin = Visitor(circus.url)
            admin.submit(circus.command("link", circus.email))
            print(name)
            for words, path in PAGES.items():
                report(words, lambda admin=admin, path=path: admin.open(path).raise_for_status())


if __name__ == "__main__":
    main()
