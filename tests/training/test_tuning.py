import pytest
from support import ROOT

from spacy_delim import DelimError, Rewrite, Tree, load, read_trees, roles
from spacy_delim.cli import main
from spacy_delim.ml.inventory import Inventory
from spacy_delim.training import tuning
from spacy_delim.training.newcomers import Newcomers
from spacy_delim.training.rehearsal import general_text
from spacy_delim.trees.parse import Parse

SAMPLE = ROOT / "assets" / "sample-train.mrg"
GEESE = "Eleven geese slept under a willow."


@pytest.fixture(autouse=True)
def few_steps(monkeypatch):
    monkeypatch.setattr(tuning, "_STEPS", (150, 150))


def own_trees(nlp):
    return [nlp(tree.text)._.trees[0] for tree in read_trees(SAMPLE)]


def test_the_command_teaches_a_label_and_keeps_the_rest(nlp, tmp_path, capsys):
    (tmp_path / "trees").mkdir()
    (tmp_path / "trees" / "a.mrg").write_text(SAMPLE.read_text().replace("(NP ", "(THING "))
    assert main(["tune", str(tmp_path / "trees"), "-o", str(tmp_path / "tuned")]) == 0
    printed = capsys.readouterr()
    before, after = map(float, printed.out.strip().strip("|").split("|")[-2:])
    assert before < 70 and after > 90
    assert "THING is new, and takes the place of NP" in printed.err
    tuned = load(tmp_path / "tuned")
    for text in (GEESE, "The man that I met was arrested."):
        wanted = nlp(text)._.trees[0].to_string(traces=True).replace("(NP", "(THING")
        found = tuned(text)._.trees[0]
        assert found.to_string(traces=True).replace("(NP", "(THING") == wanted
        assert "NP" not in [label for label, _, _ in found.brackets()]
    assert 0.5 < tuned(GEESE)[0:2]._.confidence < 1


def test_a_new_function_tag_leaves_roles_as_they_are(nlp, tmp_path):
    rule = Rewrite("NP=n > @PP", "relabel n NP-OBL", functions=True)
    trees = [
        Tree.from_string(rule.apply(tree).to_string(functions=True), functions=True)
        for tree in own_trees(nlp)
    ]
    assert tuning.tune(trees, tmp_path / "tuned").is_changed
    doc = load(tmp_path / "tuned")(GEESE)
    assert (doc[0:2]._.functions, doc[4:6]._.functions) == (("SBJ",), ("OBL",))
    assert roles(doc)[0].subject.text == "Eleven geese"


def test_its_own_trees_change_nothing(nlp, tmp_path):
    tuned = tuning.tune(own_trees(nlp), tmp_path / "tuned")
    assert (tuned.is_changed, tuned.before, tuned.after) == (False, 100, 100)
    texts = [" ".join(words) for words in general_text("en")[:300]]
    pairs = zip(nlp.pipe(texts), load(tmp_path / "tuned").pipe(map(nlp.make_doc, texts)))
    assert all(a._.trees == b._.trees for a, b in pairs)


def test_a_model_that_got_worse_is_not_handed_back(nlp, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "_PULLS", (5.0,))
    trees = own_trees(nlp)
    _, held_out = tuning._split([(tree.words, None) for tree in trees])
    spoil = Rewrite("VP=n", "relabel n UCP")
    trees = [tree if (tree.words, None) in held_out else spoil.apply(tree) for tree in trees]
    lines = []
    tuned = tuning.tune(trees, tmp_path / "tuned", log=lines.append)
    assert not tuned.is_changed and "worse" in lines[-1]
    assert load(tmp_path / "tuned")(GEESE)._.trees == nlp(GEESE)._.trees


def test_a_repeated_sentence_is_never_on_both_sides():
    rows = [([f"word{i % 20}"], None) for i in range(60)]
    train, held_out = tuning._split(rows)
    assert len(held_out) == 12 and not any(row in train for row in held_out)


def test_too_few_trees_and_a_used_folder_are_refused(nlp, tmp_path):
    with pytest.raises(DelimError, match="at least 5 different sentences, not 1"):
        tuning.tune(own_trees(nlp)[:1] * 9, tmp_path / "tuned")
    assert not list(tmp_path.iterdir())
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(DelimError, match="holds other files"):
        tuning.tune(own_trees(nlp), tmp_path)


def test_a_newcomer_takes_a_place_or_is_an_addition():
    known = Inventory("delimiter", {"NN": 0}, {"NP": 0})
    gold, found = "(TITLE (NP (NAME (N x)) (NN y)))", "(NP (NP (NN x)) (NN y))"
    pair = tuple(Parse.of(Tree.from_string(text)) for text in (gold, found))
    assert Newcomers.of([pair], known)[:2] == ({"NAME": "NP", "TITLE": None}, {"N": "NN"})


def test_evaluate_reads_brackets_as_it_reads_a_corpus(tmp_path, capsys):
    main(["convert", str(SAMPLE), str(tmp_path / "sample-train.spacy")])
    printed = []
    for path in (SAMPLE, tmp_path / "sample-train.spacy"):
        assert main(["evaluate", "en_fast", str(path)]) == 0
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1] and "| sample-train |" in printed[0]
    (tmp_path / "cut.bin").write_bytes(path.read_bytes()[:99])
    assert main(["evaluate", "en_fast", str(tmp_path / "cut.bin")]) == 1
    assert "not a whole .spacy" in capsys.readouterr().err
