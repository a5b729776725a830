import subprocess
from pathlib import Path

import pytest

from copylab import LabError
from copylab.systems.marian import program
from support import column, import_pairs, rows, write

OUTPUTS = "SELECT output FROM outputs WHERE translation = ? ORDER BY line"

pytestmark = pytest.mark.slow


def test_attention_has_a_row_that_sums_to_one_for_each_output_subword(trained):
    query = """SELECT min(total), max(total), count(DISTINCT line) FROM (
               SELECT line, sum(weight) AS total FROM attention GROUP BY line, output_position)"""
    [(least, most, lines)] = rows(trained, query)
    assert (least, most, lines) == pytest.approx((1, 1, 200), abs=0.04)
    last = "SELECT DISTINCT arg_max(source_subword, source_position) FROM attention GROUP BY line"
    assert column(trained, last) == ["</s>"]


def test_outputs_are_those_of_marians_own_decoder_on_the_systems_folder(trained):
    query = """SELECT array_to_string(source_subwords[:-2], ' '),
                      array_to_string(output_subwords[:-2], ' ') FROM store.output ORDER BY line"""
    sources, outputs = zip(*rows(trained, query)[:20], strict=True)
    config = trained.system.folder("tiny") / "decoder.yml"
    flags = ["-c", config, "--cpu-threads", "1", "-b", "6", "-n", "0.6", "--quiet"]
    theirs = subprocess.check_output(
        [*program.command("decode"), *flags], input="\n".join(sources) + "\n", text=True
    )
    assert theirs.splitlines() == list(outputs)


def test_one_output_a_line_whatever_the_lines_hold(trained_copy, caplog):
    lab, plain = trained_copy, "The King praised the plan yesterday ."
    awkward = ["", "x@@ y a ||| b </s> <unk> &amp; [c]", "King " * 300, "a\rb\u2028c\x85d\x00", " "]
    import_pairs(lab, "odd", [(line, "") for line in (plain, *awkward, plain)], tokenized=True)
    summary = lab.translate("tiny", "odd", name="odd", max_length=40).summary
    outputs = column(lab, OUTPUTS, "odd")
    assert outputs[0] == outputs[-1] == "Der König lobte gestern den Plan."
    assert outputs[1] == outputs[5] == ""
    assert column(lab, "SELECT line FROM outputs WHERE cropped") == [4]
    assert summary["cropped_lines"] == 1
    assert "1 line had over 40 subwords" in caplog.text


def test_a_source_in_lower_case_is_not_capitalised(trained_copy):
    import_pairs(trained_copy, "lower", [("the King praised the plan yesterday.", "")])
    trained_copy.translate("tiny", "lower")
    assert column(trained_copy, OUTPUTS, "tiny.lower") == ["der König lobte gestern den Plan."]


def test_a_translation_is_reused_whatever_the_workers(trained_copy):
    assert trained_copy.translate("tiny", "test", name="again", workers=1).reused
    assert column(trained_copy, OUTPUTS, "again") == column(trained_copy, OUTPUTS, "out")


def test_the_wrong_direction_is_refused(trained_copy):
    trained_copy.corpus.reverse("back", "test")
    with pytest.raises(LabError, match=r"is en-de, but 'back' is de-en.*corpus reverse"):
        trained_copy.translate("tiny", "back")


def test_a_damaged_model_is_a_failed_run(trained_copy):
    write(trained_copy.system.folder("tiny") / "model.npz", "not a model")
    with pytest.raises(LabError, match=r"Marian failed with .*marian.log"):
        trained_copy.translate("tiny", "dev")
    assert trained_copy.runs.list()[-1].status == "failed"


def test_lines_that_vanish_with_exit_status_0_are_noticed(trained_copy, monkeypatch):
    real = program.command("decode")
    monkeypatch.setattr(program, "command", lambda _: ["sh", "-c", '"$@" | head -n 7', "sh", *real])
    with pytest.raises(LabError, match="no usable output for line 8 of 50"):
        trained_copy.translate("tiny", "dev")
    assert [translation.name for translation in trained_copy.translation.list()] == ["out"]


def test_an_early_crash_is_tried_again(trained_copy, monkeypatch, caplog):
    real = program.command("decode")

    def translated(name, script):
        monkeypatch.setattr(program, "command", lambda _: ["sh", "-c", script, "sh", *real])
        trained_copy.translate("tiny", "dev", name=name, workers=1)
        outputs = column(trained_copy, OUTPUTS, name)
        trained_copy.translation.remove(name)
        return outputs

    expected = translated("calm", 'exec "$@"')
    once = 'mkdir {0} && {{ "$@" | head -n 7 | {1}; kill -ABRT $$; }}; exec "$@"'
    assert translated("once", once.format("a", "cat")) == expected
    assert caplog.text.count("so it is restarted") == 1
    with pytest.raises(LabError, match="earlier output may be wrong"):
        translated("spoilt", once.format("b", "sed 3s/^/x/"))
    with pytest.raises(LabError, match="SIGSEGV"):
        translated("always", "echo >> starts; kill -SEGV $$")
    assert Path("starts").read_text() == "\n" * 3
