import json
import unicodedata

from arc_common.terminal import printable

CONTROLS = "".join(c for c in map(chr, range(0x3000)) if unicodedata.category(c) == "Cc")


def test_control_characters_are_spelled_out_and_other_text_is_kept():
    assert printable("a\x1b[2J\x9b\u202eb\rc") == r"a\u001b[2J\u009b\u202eb\u000dc"
    assert printable("größe × 2\r\n\t格") == "größe × 2\n\t格"
    assert set(printable(CONTROLS)) & set(CONTROLS) == {"\n", "\t"}
    assert printable("\ud800").encode() == rb"\ud800"


def test_one_line_has_no_control_character_at_all():
    assert printable("a\r\nb\tc\nd", one_line=True) == "a b c d"
    assert printable(CONTROLS, one_line=True).isprintable()


def test_json_keeps_its_meaning():
    document = json.dumps({"detail": CONTROLS + "\u202e"}, ensure_ascii=False, indent=2)
    assert json.loads(printable(document)) == json.loads(document)
    assert printable(document).replace("\n", "").isprintable()
