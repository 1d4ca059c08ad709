"""Taking from a new parse only what a correction calls for. The rest may be someone's work."""

from ..trees.tree import Tree
from .flat import Phrase, Span, indices_in, parent_spans, phrases_of, renumbered, within


def grafted(old: Tree, new: Tree, span: Span) -> list[Phrase]:
    """The new tree's phrases around `span`, and the old one's elsewhere.

    The old tree stays outside the smallest phrase around the span that both trees have, and within
    any other phrase that both have.
    """
    before, after = phrases_of(old), phrases_of(new)
    taken = max(indices_in(before), default=0)
    after = renumbered(after, {index: index + taken for index in indices_in(after)})
    olds, news = ({own.bracket: own for own in phrases} for phrases in (before, after))
    spans = {own.span for own in after}
    around = (own.span for own in before if own.span in spans and within(span, own.span))
    region = next(around, (0, len(old.words)))
    shared = {own.span for own in before if own.bracket in news and not within(span, own.span)}

    def adapts(own: Span) -> bool:
        return within(own, region) and not any(within(own, other) for other in shared)

    phrases = [own for own in before if not adapts(own.span)]
    phrases += [olds.get(own.bracket, own) for own in after if adapts(own.span)]
    old_parents, new_parents = parent_spans(old), parent_spans(new)
    tops = {own.span: own.bracket for own in before}
    for own in after:  # a phrase that stays may gain one above it, as a VP gains an S
        is_new = own.span in shared and own.bracket not in olds and tops[own.span] in news
        if is_new and adapts(new_parents[own.bracket]):
            phrases.append(own)

    def in_its_place(own: Phrase) -> Phrase:
        """Function tags tell what a phrase does in its parent, so they go with the parent."""
        parent = new_parents.get(own.bracket)
        has_moved = parent and adapts(parent) and parent != old_parents.get(own.bracket)
        return own._replace(functions=news[own.bracket].functions) if has_moved else own

    return list(map(in_its_place, phrases))
