"""What the conversion knows of English words, where a tree does not say."""


def _set(lemmas: str) -> frozenset[str]:
    return frozenset(lemmas.split())


# English verbs that have no object, and so no passive.
INTRANSITIVE = _set(
    "appear arrive become come cough cry die disappear emerge fall flee frown go graduate grin hurry kneel laugh lie "
    "listen live look remain retire rise shrug sigh sit sleep smile sneeze stay talk travel vanish wait yawn"
)
# Those that often stand alone are not taken to share the object of a verb after them either.
STANDING_ALONE = INTRANSITIVE | _set(
    "agree bark bow breathe call cheer cook dance drink eat fight fly help hide hop jump lean leave move nod pause "
    "play pray relax rest return run scream shout sing skip speak stand stop stretch study succeed swim think try turn "
    "volunteer wake walk wave win work yell"
)
# Nouns that say when, where, how or why, and so are not the object of the verb in "the day we met".
CIRCUMSTANCES = _set("day evening hour minute moment month morning night place reason time way week year")
