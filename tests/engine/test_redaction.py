import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.engine.errors import StepError
from runtime.engine.redaction import MASK, Redactor, as_password

ESCAPES = [
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    lambda text: "".join(sign if sign.isalnum() else f"\\u{ord(sign):04X}" for sign in text),
    lambda text: "".join(sign if sign.isalnum() else f"&#{ord(sign)};" for sign in text),
    lambda text: repr(text)[1:-1],
    lambda text: text if not text.isascii() else "".join(f"\\u{ord(sign):04x}" for sign in text),
    html.escape,
    quote,
    quote_plus,
]
TWICE = [(ESCAPES[1], ESCAPES[1]), (html.escape, html.escape), (quote, quote), (html.escape, ESCAPES[1])]
TWICE += [(quote, ESCAPES[1]), (ESCAPES[1], quote_plus)]


@settings(max_examples=200)
@given(
    st.text("\"'/\\&<+=% é€a1", min_size=1, max_size=6),
    st.sampled_from([*((escape, str) for escape in ESCAPES), *TWICE]),
)
def test_a_secret_is_masked_however_it_is_escaped(signs, escapes):
    secret, (first, second) = f"k3y{signs}Zq81x", escapes
    assert Redactor([secret]).result([f"({second(first(secret))})"]) == [f"({MASK})"]


@pytest.mark.parametrize("header", ["Bearer {}", "Token token={}", 'Token token="{}"', "key={}"])
def test_a_token_is_masked_without_its_scheme(header):
    assert Redactor([header.format("a1b2c3d4e5==")]).result({"saw": "a1b2c3d4e5=="}) == {"saw": MASK}


@pytest.mark.parametrize("password", ["warehouse", "Hamburg2026", "20270104", "tea-shop", "open sesame", "Müllerin"])
def test_an_everyday_password_leaves_data_alone_and_is_masked_as_a_password(password):
    redactor = Redactor([as_password(password)])
    data = {password: [password, f"At {password} 3"], "key": password}
    assert redactor.result(data) == data
    assert redactor.data(f"name\n{password}\n".encode()) == f"name\n{password}\n".encode()
    echo = {"Password": password, "url": f"https://bob:{password}@a.example/?pwd={password}"}
    assert redactor.result(echo) == {"Password": MASK, "url": f"https://bob:{MASK}@a.example/?pwd={MASK}"}
    assert redactor.result(StepError(f"{password} is wrong")).message == f"{MASK} is wrong"


def test_a_short_password_is_masked_only_as_a_password():
    assert Redactor([as_password("t3a")]).text("t3a, pass=t3a, pass=t3am") == f"t3a, pass={MASK}, pass=t3am"


def test_a_password_that_nobody_would_write_as_data_is_masked_everywhere():
    assert Redactor([as_password("x7!Kq2#mZ")]).result(["a x7!Kq2#mZ"]) == [f"a {MASK}"]
