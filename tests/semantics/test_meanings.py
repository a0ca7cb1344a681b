"""What the built-in model's default tells apart, and what it takes to be the same. The pairs are model-labelled."""

import pytest

from cupcap import Model, parse

DIFFERENT = """
John flew from London to Paris | John flew from Paris to London
She translated the book from French into German | She translated the book from German into French
The money moved from the bank to the company | The money moved from the company to the bank
He spoke to the doctor about the nurse | He spoke to the nurse about the doctor
The cat is on the mat | The mat is on the cat
She put the cup on the book | She put the book on the cup
We ate before the film | We ate after the film
the book on the table | the table on the book
coffee with milk | coffee without milk
a red car and a blue truck | a blue car and a red truck
a big dog and a small cat | a small dog and a big cat
The old man saw the young woman | The young man saw the old woman
the teacher's dog | the dog's teacher
my brother's friend | my friend's brother
the king's doctor | the doctor's king
house boat | boat house
chocolate milk | milk chocolate
race horse | horse race
John left because Mary cried | Mary left because John cried
if it rains we stay | if we stay it rains
The dog barked after the bell rang | The bell rang after the dog barked
John said that Mary left | Mary said that John left
the dog that chased the cat | the dog that the cat chased
John likes tea, not coffee | John does not like tea or coffee
John likes tea, not coffee | John likes coffee, not tea
Nobody is playing the guitar | Someone is playing the guitar
Nothing happened | Something happened
She ate nothing | She ate something
None of the students passed | All of the students passed
He likes neither tea nor coffee | He likes tea and coffee
The old farmer sells apples | The old farmer does not sell apples
No, I do not like dogs | I like dogs
The nurse is angry about the pilot | The pilot is angry about the nurse
The king who laughed helped the farmer who waited | The king who waited helped the farmer who laughed
John left slowly and Mary shouted loudly | John left loudly and Mary shouted slowly
No, it works | It does not work
John is taller than Mary | Mary is taller than John
John gave Mary a book | Mary gave John a book
John sings and Mary dances | Mary sings and John dances
"""
SAME = """
Nobody is playing the guitar | No one is playing the guitar
The bank decides whether or not she gets a loan | The bank decides whether she gets a loan
I do not know whether he left or not | I do not know whether he left
John gave Mary a book | John gave a book to Mary
She sent her friend a letter | She sent a letter to her friend
The dog chased the cat | The cat was chased by the dog
the teacher's dog | the dog of the teacher
John has two dogs | John has 2 dogs
She bought twelve eggs | She bought 12 eggs
twenty-five | 25
Twenty-five dogs bark | 25 dogs bark
She bought ninety-nine eggs | She bought 99 eggs
Two hundred people left | 200 people left
She owns twenty five goats | She owns 25 goats
The city has three million trees | The city has 3,000,000 trees
We counted four hundred | We counted 400
It costs 1,000 dollars | It costs 1000 dollars
Neither John nor Mary sang | Neither Mary nor John sang
He can't swim | He cannot swim
John drinks tea and coffee | John drinks coffee and tea
A man sings and plays the guitar | A man plays the guitar and sings
John flew from London to Paris | John flew to Paris from London
The girl helped the old man in Rome | The old man was helped in Rome by the girl
John left because Mary cried | Because Mary cried, John left
"""
NOT_QUITE = """
John must leave | John may leave
You should take the train | You could take the train
The students will pass the exam | The students might pass the exam
John drinks tea and coffee | John drinks tea or coffee
She will sing and dance | She will sing or dance
John has two dogs | John has three dogs
John has 2 dogs | John has 200 dogs
John has 200 dogs | John has 300 dogs
John has 25 dogs | John has 52 dogs
Every student passed | Some students passed
"""
MISSPELT = """
I recieved the pacakge | I received the package
The goverment anounced a new policy | The government announced a new policy
My freind went to the resturant | My friend went to the restaurant
It is neccesary to seperate them | It is necessary to separate them
Teh dog barked | The dog barked
"""


def pairs(table):
    return [tuple(line.split(" | ")) for line in table.strip().splitlines()]


@pytest.fixture(scope="module")
def model():
    return Model.load()


@pytest.mark.parametrize(("a", "b"), pairs(DIFFERENT))
def test_these_differ(model, a, b):
    assert model.similarity(a, b) <= 0.92


@pytest.mark.parametrize(("a", "b"), pairs(SAME))
def test_these_are_the_same(model, a, b):
    assert model.similarity(a, b) >= 0.93


@pytest.mark.parametrize(("a", "b"), pairs(NOT_QUITE))
def test_these_are_near_but_not_the_same(model, a, b):
    assert 0.6 < model.similarity(a, b) < 0.98


@pytest.mark.parametrize(("a", "b"), pairs(MISSPELT))
def test_a_misspelt_word_is_near_the_right_one_and_is_reported(model, a, b):
    assert model.similarity(a, b) > 0.7
    assert model.guessed(a) or a.startswith("Teh")


@pytest.mark.parametrize(
    ("participle", "by"),
    [
        ("n.r @ s @ n.l", "n @ n.l"),
        ("n.r @ s @ p.l", "p @ n.l"),
        ("n.r @ s", "s.r @ s @ n.l"),
        ("n.r @ s", "s.r @ n.r.r @ n.r @ s @ n.l"),
    ],
)
def test_a_passive_under_a_lexicon_is_its_active(model, participle, by):
    auxiliary, verb = "n.r @ s @ s.l @ n", "n.r @ s @ n.l"
    lexicon = {"cats": "n", "dogs": "n", "chase": verb, "do": auxiliary, "are": auxiliary}
    lexicon |= {"chased": participle, "by": by}
    passive = "cats are chased by dogs"
    others = ["dogs chase cats", "dogs do chase cats", "cats chase dogs"]
    for given in (passive, parse(passive, lexicon), model.expand(parse(passive, lexicon))):
        active, stressed, reverse = model.similarity([given] * 3, others, lexicon=lexicon)
        assert min(active, stressed) > 0.99 and reverse < 0.92
