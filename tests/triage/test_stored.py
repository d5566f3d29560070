import json

import pytest

from cli.audits import audit
from wavescope import WavescopeError
from wavescope.report import render
from wavescope.triage.stored import load_audit

SAVED = render(audit(warnings=["größer"]), "json")


def edited(**fields):
    return json.dumps(json.loads(SAVED) | fields)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_audit_opens_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "a.json").write_text(SAVED, encoding=encoding, newline=newline)
    assert load_audit(tmp_path / "a.json") == audit(warnings=["größer"])


def test_fields_of_a_later_release_are_passed_over(tmp_path):
    (tmp_path / "a.json").write_text(edited(later=True))
    assert load_audit(tmp_path / "a.json").findings == audit().findings


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        (SAVED[:400], "truncated"),
        ("{}", "missing required field `schema_version`"),
        ("[]", "Expected `object`"),
        ('{"schema_version": 1}', "missing required field"),
        (f"<<<<<<< HEAD\n{SAVED}", "malformed"),
        (SAVED + SAVED, "trailing characters"),
        ('{"deep": ' + "[" * 100_000, "damaged"),
        (edited(findings=None), r"\$\.findings"),
        (edited(findings=[json.loads(SAVED)["findings"][0] | {"locations": []}]), "has no location"),
        (edited(targets=[]), "no targets"),
        (edited(schema_version=0), "no schema version 0"),
        ('{"schema_version": 2, "findings": "changed"}', "version 2 is newer.*upgrade wavescope"),
    ],
    ids=range(13),
)
def test_a_damaged_or_newer_audit_is_an_error_that_names_file_and_cause(tmp_path, content, cause):
    (tmp_path / "a.json").write_text(content, encoding="utf-8")
    with pytest.raises(WavescopeError, match=rf"a\.json: .*{cause}"):
        load_audit(tmp_path / "a.json")


def test_a_missing_file_and_binary_data_are_errors(tmp_path):
    with pytest.raises(WavescopeError, match="No such file"):
        load_audit(tmp_path / "a.json")
    (tmp_path / "a.json").write_bytes(bytes(range(256)) + bytes(99))
    with pytest.raises(WavescopeError, match="binary data"):
        load_audit(tmp_path / "a.json")
