from concurrent.futures import ThreadPoolExecutor

from tests.support.connections import connect
from tests.support.flows import flow, get
from tests.support.waiting import until

MORE_THAN_THE_THREADS = 7


def test_tests_of_steps_connections_and_alerts_keep_nobody_out_while_they_wait(circus, service):
    slow = service().hold()
    saved = circus.save(flow("start > call", call=get(slow.url)))
    shop = connect(circus, "bearer", address=slow.url, token="a-token-of-the-shop")
    chat = connect(circus, "chat", address=f"{slow.url.replace('http', 'mmost')}/hooktoken123456")
    asked = [
        (f"flows/{saved['id']}/preview/test/", {"nodeId": "call", "reallySend": True}),
        (f"connections/{shop}/test/", None),
    ] * MORE_THAN_THE_THREADS
    asked.append((f"workspaces/{saved['workspace']}/alert-rule/test/", {"chatConnection": chat}))

    with ThreadPoolExecutor(len(asked)) as callers:
        replies = [callers.submit(circus.expect, 200, "POST", path, body) for path, body in asked]
        until(lambda: len(slow.received) == len(asked))
        assert circus.get("me/")["email"] == circus.email
        slow.release()

    step, connection, *_, alert = (reply.result() for reply in replies)
    assert (step["state"], connection["works"], alert) == ("tested", None, {"problems": []})
