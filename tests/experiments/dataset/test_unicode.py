"""Text that participants read comes out as it was written, or is refused."""

import pytest

from viewchain.experiments.files.text import read_unicode
from viewchain.experiments.files.toml import read_toml
from viewchain.models import InputError

TEXTS = {
    "cp1250": "Souhlasím s účastí",
    "cp1251": "Согласие",
    "cp1252": "Consentement éclairé",
    "gbk": "知情同意书",
    "shift_jis": "同意書",
}


@pytest.mark.parametrize("text", [*TEXTS.values(), "β", ""])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_read_as_written(tmp_path, encoding, text):
    (tmp_path / "consent.md").write_bytes(f"{text}\r\n{text}".encode(encoding))
    assert read_unicode(tmp_path / "consent.md") == f"{text}\n{text}"


@pytest.mark.parametrize("read", [read_unicode, read_toml])
@pytest.mark.parametrize("encoding", TEXTS)
def test_a_code_page_is_refused_with_how_to_save(tmp_path, encoding, read):
    (tmp_path / "text.toml").write_bytes(f'a = "b"\ntitle = "{TEXTS[encoding]}"'.encode(encoding))
    with pytest.raises(InputError, match=r"text\.toml, line 2: .* save it as UTF-8"):
        read(tmp_path / "text.toml")
