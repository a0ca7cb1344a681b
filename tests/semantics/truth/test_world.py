import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest

import cupcap
from cupcap import CupcapError, Diagram, FileError, LimitError, ParseError, World, evaluate

Story = runpy.run_path(str(Path(__file__).with_name("english_by_sets.py")))["Story"]

KINDS = {"farmer": "Ann Bob Cy", "donkey": "Ned Pip", "happy": "Ann Ned", "rich": "Ann Bob", "horse": "Rex"}
EVENTS = (
    "Ann own Ned, Bob own Pip, Bob own Rex, Ann sleep, Ned sleep, Bob run, Ann like Ann, Ann like Bob, Bob like Ned, "
    "Cy like Pip, Ann feed Ned, Bob hit Cy, Bob loves Ann, Ann live_in Paris"
)
FACTS = [(name, "be", kind) for kind, names in KINDS.items() for name in names.split()]
FACTS += [(*event.split(), None)[:3] for event in EVENTS.split(", ")]
farm = World(FACTS)


@pytest.mark.parametrize("seed", range(12))
def test_random_sentences_mean_what_sets_say(seed):
    story = Story(seed)
    world = World(story.facts)
    for number in range(25):
        text, value = story.text()
        assert world.ask(text) == value, text
        if number < 5:
            found = evaluate(cupcap.normalize(world.diagram(text)), semiring="boolean")
            assert (set(np.array(world.names)[found]) if found.ndim else found) == value, text


def test_every_scope_is_the_sentence_in_that_order():
    orders = {"{} sees {}": "{1} is seen by {0}", "{} does not see {}": "{1} is not seen by {0}"}
    quantifiers = ["every", "a", "no", "at most one", "exactly one"]
    for seed in range(30):
        story = Story(seed)
        world, (active, passive) = World(story.facts), story.pick(orders.items())
        phrases = f"{story.pick(quantifiers)} farmer", f"{story.pick(quantifiers)} wolf"
        readings = world.answers(active.format(*phrases))
        assert readings[0].value == world.ask(active.format(*phrases))
        assert {answer.value for answer in readings} == {a.value for a in world.answers(passive.format(*phrases))}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("ann isn’t a DONKEY", True),
        ("Ann, Bob and Cy are farmers.", True),
        ("Ann is not Bob.", True),
        ("Ann is not rich but happy.", False),
        ("Bob is not happy and not a horse.", True),
        ("Ann is not a donkey or happy.", False),
        ("Farmers who own a horse do not sleep or run.", False),
        ("Not every farmer sleeps.", True),
        ("The farmer who owns Ned sleeps.", True),
        ("Every farmer's donkey is happy.", False),
        ("Ann does not like the farmers.", False),
        ("Some farmer feeds her own donkey.", True),
        ("Ann, who owns a donkey, sleeps.", True),
        ("Ann owns but does not feed a donkey.", False),
        ("Ann likes and is loved by Bob.", True),
        ("Every farmer and donkey sleeps.", False),
        ("No farmers or horses are happy.", False),
        ("Two farmers own donkeys.", True),
        ("Fewer than a hundred farmers sleep.", True),
        ("There are no happy horses.", True),
        ("Ann sleeps only if Bob sleeps.", False),
        ("Bob sleeps unless Ann sleeps.", True),
        ("It is not the case that Ned is owned.", False),
        ("Is Cy hit by Bob?", True),
        ("Has Ann fed anyone?", True),
        ("Who lives in Paris?", {"Ann"}),
        ("Who's happy?", {"Ann", "Ned"}),
        ("By whom is Pip owned?", {"Bob"}),
        ("Whose donkey does Cy like?", {"Bob"}),
        ("Which of Ann and Bob sleeps?", {"Ann"}),
        ("Which donkeys does every farmer's horse not like?", set()),
        ("Bob's donkeys", {"Pip"}),
        ("happy and rich farmers", {"Ann"}),
        ("the farmer whose donkey sleeps", {"Ann"}),
        ("a donkey owned by Ann", {"Ned"}),
        ("donkeys not owned by Ann", {"Pip"}),
        ("Is Ned not owned by Ann?", False),
        ("Is every donkey not owned by Cy?", True),
        ("Ann and the horses", {"Ann", "Rex"}),
        ("bob doesnt sleep", True),
        ("Who're the donkeys?", {"Ned", "Pip"}),
        ("Who's hit Cy?", {"Bob"}),
        ('"Ann sleeps."', True),
        ("Ned got fed by Ann.", True),
        ("Ned is liked by Bob but not by Cy.", True),
        ("Ned is liked by Bob and not by Bob.", False),
        ("Neither donkey runs.", True),
        ("Neither of the donkeys sleeps.", False),
        ("Were there exactly two donkeys?", True),
        ("There was a happy horse.", False),
        ("Anyone who owns a donkey is rich.", True),
        ("Any farmer who owns a donkey sleeps.", False),
        ("Does any farmer who owns a donkey sleep?", True),
        ("All who sleep are happy.", True),
        ("Those who sleep are rich.", False),
        ("Some sleep.", True),
        ("None sleep.", False),
        ("Which one of the donkeys sleeps?", {"Ned"}),
        ("Which is a horse?", {"Rex"}),
        ("Cy sleeps iff Ann runs.", True),
        ("Doesn't Ann sleep?", True),
        ("Isn't Bob happy?", False),
        ("Aren't there any horses?", True),
        ("Ann will sleep.", True),
        ("Will Ned be fed?", True),
        ("Bob won't sleep or run.", False),
        ("Any donkey is owned.", True),
        ("Any farmer sleeps.", False),
        ("Ann sleeps, and so does Ned.", True),
        ("Ann is rich and so is Cy.", False),
        ("Bob does not sleep, nor does Cy.", True),
        ("Cy doesn't run, and neither do Ann and Bob.", False),
        ("Ann owns a donkey but Cy doesn't.", True),
        ("Bob isn't happy, but Ann is.", True),
        ("Ann sleeps and Bob does too.", False),
        ("If Ann sleeps, so does Bob.", False),
        ("Cy sleeps if Bob does.", True),
        ("Whoever sleeps is happy.", True),
        ("Ann feeds whatever Bob owns.", False),
        ("Bob does not love whoever sleeps.", False),
        ("Rex is Bob's.", True),
        ("Which donkeys are not Ann's?", {"Pip"}),
        ("Not a single donkey runs.", True),
        ("Bob doesn't own a single horse.", False),
        ("At least one but not all farmers sleep.", True),
        ("Some but not all of the donkeys are owned.", False),
        ("More than one and fewer than three farmers are rich.", True),
        ("Bob is either happy or loves Ann.", True),
        ("Bob is neither happy nor loves Ann.", False),
        ("Ann neither likes nor feeds a donkey.", False),
        ("Which donkeys are neither fed nor liked by anyone?", set()),
        ("Ned is neither liked by Cy nor a horse.", True),
        ("Is every donkey fed or a horse?", False),
        ("Bob doesn't sleep nor run.", False),
        ("Cy is not a donkey nor a horse.", True),
        ("Ann does not like Cy nor Bob.", False),
        ("No horse nor donkey runs.", True),
        ("Bob does not sleep, nor does Cy run.", True),
        ("Neither does Cy sleep nor does Bob run.", False),
        ("Ann and Bob are both rich.", True),
        ("The donkeys are all owned.", True),
        ("Ann and Ned are not both farmers.", True),
        ("Do Ann and Ned not both sleep?", False),
        ("Not both Ann and Bob sleep.", True),
        ("Ann likes not Cy but Bob.", True),
        ("Ann likes Bob, not Ann.", False),
        ("Does Ann sleep and Bob run?", True),
        ("Who does Ann feed and Bob like?", {"Ned"}),
        ("If Cy sleeps then Bob runs, and if Ann sleeps then Cy runs.", False),
        ("Every farmer who likes Pip or Ned runs.", False),
        ("Exactly one runs.", True),
        ("One or two farmers are rich.", True),
        ("Between two and four farmers sleep.", False),
        ("More than half of the farmers are rich.", True),
        ("Bob owns two different things.", True),
        ("Some horse exists.", True),
        ("Every donkey is also happy.", False),
        ("Every rich but not happy farmer runs.", True),
        ("Something rich and happy sleeps.", True),
        ("Some non-farmer sleeps.", True),
        ("None of Bob's donkeys sleep.", True),
        ("Every donkey of Ann's sleeps.", True),
        ("Which farmer's donkey sleeps?", {"Ann"}),
        ("Whose is Rex?", {"Bob"}),
        ("sleeping donkeys", {"Ned"}),
        ("the rich ones", {"Ann", "Bob"}),
        ("what Bob owns", {"Pip", "Rex"}),
        ("Ann lives in Paris and not in Rex.", True),
        ("Every donkey owned by Ann and liked by Bob sleeps.", True),
        ("What does Bob own that is a horse?", {"Rex"}),
        ("Nobody likes Bob, or Ned or Cy runs.", False),
        ("Bob does not run or loves Ann.", True),
        ("Which one runs?", {"Bob"}),
        ("In what does Ann live?", {"Paris"}),
        ("things in which a farmer lives", {"Paris"}),
    ],
)
def test_constructions(text, value):
    assert farm.ask(text) == value
    assert type(farm.ask(text)) is type(value)


@pytest.mark.parametrize(
    ("words", "number"),
    [("twenty one", 21), ("a hundred and five", 105), ("two hundred thousand and twelve", 200_012), ("two dozen", 24)],
)
def test_numbers_of_several_words(words, number):
    assert farm.answer(f"Exactly {words} farmers sleep.").logic.startswith(f"∃={number} ")


def test_how_many_is_a_set_that_equals_its_size():
    found = farm.ask("How many farmers own a donkey?")
    assert found == 2 and found == {"Ann", "Bob"} and found != 3 and int(found) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Zed sleeps.", '"Zed" is in no fact'),
        ("No unicorn sleeps.", '"unicorn"'),
        ("Every farmr sleeps.", 'Did you mean "farmer"'),
        ("Every farmer who owns a donkey feeds it.", '"it" .* pronoun'),
        ("Ann must sleep.", '"must" .* modal'),
        ("Ann and Bob like each other.", "reciprocal"),
        ("Only Ann sleeps.", '"Only"'),
        ("Every farmer but Ann sleeps.", "but"),
        ("All but one of the farmers sleep.", "but"),
        ("Ann likes everyone but not Cy.", "cannot be read"),
        ("Ann sleeps Bob.", 'no fact gives "sleeps" an object'),
        ("Ann owns.", '"owns" has an object'),
        ("Does not every farmer sleep?", "negative question"),
        ("Ann likes herself, and so does Bob.", "a verb is left out"),
        ("Ann likes no horse, and neither does Bob.", "a verb is left out"),
        ("Ann is happy, and so does Bob.", "a verb is left out"),
        ("Ann owns a single donkey.", "exact or not"),
        ("Where does Ann live?", '"live in"'),
        ("What is Rex?", "description"),
        ("The farmer sleeps.", "the facts have 3"),
        ("Ann likes any farmer.", '"every" or "some"'),
        ("Some farmers run and some sleep.", "cannot be read"),
        ("Ann has a donkey.", 'no fact has the verb "have"'),
        ("Farmers sleep.", "ambiguous"),
        ("Bob sleeps and Cy sleeps or Ann sleeps.", "ambiguous"),
        ("Ann sleeps. Bob runs.", "one sentence"),
        (" ", "empty"),
        (None, "text"),
    ],
)
def test_what_is_not_understood_is_refused(text, cause):
    with pytest.raises(ParseError, match=cause):
        farm.ask(text)


def test_any_row_of_known_words_is_answered_or_refused():
    story = Story(0)
    world = World(story.facts)
    for _ in range(300):
        words = story.text()[0].split()
        words[story.rng.randrange(len(words))] = story.pick([*story.text()[0].split(), "'s", ",", "the", "", "by"])
        try:
            answer = world.answer(" ".join(words[: story.rng.randint(1, 2 * len(words))]))
        except (ParseError, LimitError):
            continue
        assert isinstance(answer.value, bool | set) and answer.logic


def test_grounds():
    assert farm.answer("Some farmer sleeps.").witnesses == {"Ann"}
    assert farm.answer("Every farmer owns a donkey.").counterexamples == {"Cy"}
    assert farm.answer("No donkey sleeps.").counterexamples == {"Ned"}
    assert farm.answer("Ann and Bob sleep.").counterexamples == {"Bob"}
    assert not farm.answer("Ann and Bob sleep.").witnesses


def test_scopes_are_listed_and_chosen():
    text = "Every donkey is liked by a farmer."
    assert [(answer.value, answer.logic) for answer in farm.answers(text)] == [
        (True, "∀x (donkey(x) → ∃y (farmer(y) ∧ like(y, x)))"),
        (False, "∃x (farmer(x) ∧ ∀y (donkey(y) → like(x, y)))"),
    ]
    assert farm.ask(text, reading=1) is False
    assert [farm.ask("Farmers sleep.", reading) for reading in (0, 1)] == [False, True]
    with pytest.raises(ParseError, match="2 readings"):
        farm.ask(text, reading=2)


def test_a_diagram_is_stored_derived_and_drawn():
    diagram = farm.diagram("Which farmers who sleep or run like at most one donkey?")
    assert Diagram.from_json(diagram.to_json()) == diagram
    derivation = cupcap.derive(diagram)
    assert len(derivation) and evaluate(derivation.result, farm.tensors, semiring="boolean").sum() == 2
    assert "at most" in cupcap.draw(diagram).export(".txt").decode()


def test_relations_stay_sparse_in_a_large_world():
    size = 70_000
    facts = [(f"N{i}", verb, f"N{(i + step) % size}") for verb, step in [("see", 1), ("own", 2)] for i in range(size)]
    world = World(facts)
    assert world.ask("Who sees someone who owns N5?") == {"N2"}
    assert world.ask("Everyone sees or owns exactly two things.")
    assert len(world.ask("What does someone neither see nor own?")) == size
    assert len(world.ask("What do most things not see?")) == size
    assert world.ask("Who sees but does not own at least two things?") == set()
    assert [answer.value for answer in world.answers("Someone does not see everything.")] == [True, False] * 3


def test_limits():
    with pytest.raises(LimitError, match="120 words"):
        farm.ask("Ann sleeps and " * 50 + "Bob runs")
    with pytest.raises(LimitError, match="ways"):
        farm.ask("Ann likes " + "a farmer who likes a donkey and " * 16 + "Bob")
    assert not farm.ask("Ann likes " + "a farmer who owns " * 15 + "Bob")


@pytest.mark.parametrize(
    "facts", [[], "facts.tsv", ["own"], [("a", "b", "c", "d")], [(1, "run")], [("Ann", "be", None)]]
)
def test_bad_facts(facts):
    with pytest.raises(CupcapError):
        World(facts)


def test_facts_may_inflect_their_words():
    world = World([("Ann", "is", "a Farmer"), ("Bob", "be", "farmers"), ("Ann", "Owns", "Bob"), ("Bob", "own", "Ann")])
    assert pickle.loads(pickle.dumps(world)).ask("Which farmers own someone?") == {"Ann", "Bob"}


@pytest.mark.parametrize(
    ("noun", "plural", "verb", "past", "participle"),
    [
        ("werewolf", "werewolves", "outrun", "outran", "outrun"),
        ("sister-in-law", "sisters-in-law", "misunderstand", "misunderstood", "misunderstood"),
        ("octopus", "octopi", "upset", "upset", "upset"),
        ("reindeer", "reindeer", "look after", "looked after", "looked after"),
        ("kind1", "kind1s", "verb1", "verb1ed", "verb1ed"),
    ],
)
def test_irregular_forms(noun, plural, verb, past, participle):
    world = World([("Ann", "be", noun), ("Bob", "be", noun), ("Ann", verb, "Bob")])
    assert world.ask(f"Which {plural} are {participle} by Ann?") == {"Bob"}
    assert world.ask(f"Who {past} Bob?") == {"Ann"}


def test_facts_have_no_tense_or_voice():
    verbs = {"Ann": "feeds", "Bob": "fed", "Cy": "Feed.", "Di": "found", "Ed": "finds"}
    world = World([*((name, verb, "Ned") for name, verb in verbs.items()), ("Ned", "was fed by", "Flo")])
    assert world.ask("Who feeds Ned?") == {"Ann", "Bob", "Cy", "Flo"}
    assert world.ask("Who finds Ned?") == {"Ed"}


def test_relations_that_follow_a_copula():
    world = World([("Ann", "is a friend of", "Bob"), ("Cy", "parent_of", "Ann"), ("Bob", "taller than", "Cy")])
    assert world.ask("Is Ann a friend of someone who is taller than Cy?") is True
    assert world.ask("Who are parents of Ann?") == world.ask("Who is Bob taller than?") == {"Cy"}


@pytest.mark.parametrize(
    "content",
    [
        "Ann\tsleep\nBob\tsleep\t\nAnn\town\tBob\n",
        "head,relation,tail\nAnn,sleep\nBob,sleep\nAnn,own,Bob\n",
        "# My farm\nAnn sleep\nBob sleep -\nAnn own Bob\n",
        "My farm\n\nVerb;Subject;Object\r\nsleep;Ann\r\nsleep;Bob;\r\nown;Ann;Bob\r\n",
        "Ann,sleep,,1\nBob,sleep,,2\nAnn,own,Bob,1\nBob,own,Ann,0\n",
    ],
)
def test_files(tmp_path, content):
    (path := tmp_path / "facts.txt").write_text(content)
    world = World.load(path)
    assert sorted(world.names) == ["Ann", "Bob"] and world.ask("Who sleeps and owns someone?") == {"Ann"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",own,Pip", "no subject"),
        ("ANN,sleep", "one name or two"),
        ("Bob,own,Ned.", "one name or two"),
        ("Bob,is not,rich", "cannot deny"),
        ("Bob,doesn't own,Ned", "cannot deny"),
    ],
)
def test_a_doubtful_fact_is_refused(tmp_path, row, cause):
    (path := tmp_path / "facts.csv").write_text(f"Ann,own,Ned\n{row}\n")
    with pytest.raises(FileError, match=f"facts.csv.*{cause}"):
        World.load(path)


def test_a_bad_row_has_its_line_and_a_hint_whatever_the_file_is_called(tmp_path):
    (path := tmp_path / "UTF-8, line 1.csv").write_text("Ann,own,Ned\nAnn,,Ned\n")
    with pytest.raises(FileError, match=r"the verb is missing\. A fact is a row") as caught:
        World.load(path)
    assert (caught.value.file, caught.value.line) == (str(path), 2)
    with pytest.raises(FileError) as caught:
        World.load(tmp_path / "absent, line 1.csv")
    assert "A fact" not in str(caught.value)
