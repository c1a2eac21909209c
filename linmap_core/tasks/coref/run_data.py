"""The mentions that a run takes from its corpus: which are scored, their vectors and counts."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from linmap_core.context import current, warn
from linmap_core.encoders import Passage, encode, parse_model, reads_words_in_one_pass
from linmap_core.errors import InputError
from linmap_core.evaluation.splits import split_by_group
from linmap_core.inputs.join import given_vectors
from linmap_core.inputs.vectors import check_varied
from linmap_core.spaces import Embeddings, by_name
from linmap_core.tasks.coref.corpus import Corpus, Mention
from linmap_core.tasks.coref.mentions import mention_table
from linmap_core.tasks.coref.options import CorefOptions
from linmap_core.tasks.coref.passages import context_for, in_sentences, passages_of, training_words
from linmap_core.tasks.coref.views import Method

_PLURALS = {"event": "events", "entity": "entities"}


@dataclass(frozen=True, eq=False)
class RunData:
    """`mentions` are the corpus's mentions of one `type`, and `items` has a row for each."""

    corpus: Corpus
    options: CorefOptions
    type: str
    mentions: list[Mention]
    items: pd.DataFrame

    @classmethod
    def of(cls, corpus: Corpus, options: CorefOptions) -> "RunData":
        """Takes the events, unless the corpus has none or the options ask for entities."""
        present, wanted = {mention.type for mention in corpus.mentions}, options.mentions
        chosen = corpus.mentions
        if present != {""}:
            wanted = wanted or ("event" if "event" in present else "entity")
            chosen = [mention for mention in chosen if mention.type == wanted]
            if untyped := sum(1 for mention in corpus.mentions if not mention.type):
                warn(f"{untyped:,} mentions have no type, and were left out.")
        if not chosen:
            raise InputError(
                f"{corpus.title}: has no {wanted} mentions. Check --mentions and the type column."
            )
        if not options.rules.holds_out and corpus.given_splits:
            chosen = [mention for mention in chosen if mention.split == "test"] or chosen
        items = mention_table(corpus, chosen, options.language)
        return cls(corpus, options, wanted or "", chosen, items)

    @property
    def title(self) -> str:
        return f"{self.corpus.title}, {_PLURALS[self.type]}" if self.type else self.corpus.title

    @cached_property
    def texts(self) -> dict[str, str]:
        """The text of each document that has one of the mentions."""
        return {d: self.corpus.documents[d].text for d in self.items["doc_id"].unique()}

    @cached_property
    def sentences(self) -> list[Passage]:
        """Each mention in its sentence."""
        return in_sentences(self.corpus, self.mentions)

    @cached_property
    def words(self) -> list[Passage]:
        """The words to fit shared maps on. There are none unless they outnumber the mentions."""
        options = self.options
        if "shared" not in options.maps or options.using or not options.rules.holds_out:
            return []
        words = training_words(self.corpus, self.mentions, str(options.context))
        return words if len(words) > (self.items["split"] == "train").sum() else []

    def reads_words(self, model: str) -> bool:
        """Whether the passes that give the model's mentions also give the `words`."""
        context = self.options.context
        in_context = context_for(model, str(context)) == context
        return in_context and bool(self.words) and reads_words_in_one_pass(model)

    def with_scored(self) -> "RunData":
        """A copy whose items have the column `scored`. With no gold clusters, all are scored."""
        items, options = self.items, self.options
        if not options.rules.holds_out:
            # The thesis fits and scores on the same mentions. This split serves the Maps page.
            split = split_by_group(items["doc_id"], options.seed, {"train": 0.75, "test": 0.25})
            return replace(self, items=items.assign(scored=True, split=split))
        if "cluster" not in items:
            return replace(self, items=items.assign(scored=True))
        if not (items["split"] == "test").any():
            raise InputError(
                f"{self.corpus.title}: none of these mentions is in the test split. Mark some rows "
                "as test, or remove the split column."
            )
        return replace(self, items=items.assign(scored=items["split"] == "test"))

    def group_documents(self, neighbours: int | None) -> int | None:
        """Adds the items' `document_group` if the options ask for it.

        Returns the number of neighbours behind the groups, which is tuned unless it is given.
        """
        if not self.options.group_documents:
            return None
        from linmap_core.tasks.coref.document_groups import mention_groups

        groups, used = mention_groups(self.items, self.texts, neighbours, self.options.singletons)
        self.items["document_group"] = groups
        return used

    def frozen_spaces(self) -> dict[str, Embeddings]:
        """The mentions' vectors from each of the given files, and then from each model."""
        options, stored = self.options, {}
        if extended := current().extended:
            stored = {
                name: extended.embeddings[name] for name in Method.read(extended.extras).frozen
            }
        models = [(parse_model(model).name, model) for model in options.models or ()]
        spaces = [space for name, space in stored.items() if name not in dict(models)]
        spaces += self._given_spaces()
        for name, model in models:
            if name in stored:
                spaces.append(stored[name])
                continue
            context = context_for(model, str(options.context))
            spaces.append(self.encode(model, context, options.rules.marks_mentions))
        for embeddings in spaces:
            name, pooling = embeddings.space.name, embeddings.space.pooling
            if pooling in ("first", "mean"):
                warn(f"With {pooling} pooling, {name} gives a text's mentions one vector.")
            check_varied(name, embeddings.vectors)
        return by_name([self.as_stored(embeddings) for embeddings in spaces])

    def encode(self, model: str, context: str, markers: bool = False) -> Embeddings:
        """The mentions' vectors. Those of the other type and of the `words` are cached too."""
        others = [m for m in self.corpus.mentions if m.type != self.mentions[0].type]
        passages, also = (passages_of(self.corpus, ms, context) for ms in (self.mentions, others))
        if self.reads_words(model):
            also += self.words
        return encode(model, passages, markers=markers, also=also)

    def as_stored(self, space: Embeddings) -> Embeddings:
        """Scores come from the vectors that the study keeps, which `--compact` rounds."""
        return space.halved() if self.options.compact else space

    def counts(self) -> dict[str, int]:
        """What was scored, and then where every other row of the input went."""
        items, scored = self.items, self.items[self.items["scored"]]
        counts = {"documents": scored["doc_id"].nunique(), "mentions": len(scored)}
        for key, column in (("clusters", "cluster"), ("document_groups", "document_group")):
            if column in items:
                counts[key] = scored[column].nunique()
        unscored = items["split"][~items["scored"]].value_counts().sort_index(ascending=False)
        counts |= {f"more_mentions_in_{split}": int(count) for split, count in unscored.items()}
        taken, kind = {mention.row for mention in self.mentions}, self.mentions[0].type
        counts |= Counter(
            f"{m.split if m.type == kind else m.type or 'untyped'}_mentions_left_out"
            for m in self.corpus.mentions
            if m.row not in taken
        )
        if self.corpus.repeats:
            counts["repeated_spans_left_out"] = len(self.corpus.repeats)
        return counts

    def count_labels(self) -> dict[str, str]:
        """The names on screen of the counts of what was scored."""
        if "cluster" not in self.items:
            return {}
        labels = {"clusters": "gold clusters"}
        if self.options.rules.holds_out:
            labels |= {"documents": "test documents", "mentions": "test mentions"}
        return labels

    def _given_spaces(self) -> list[Embeddings]:
        rows, options, spaces = [m.row for m in self.mentions], self.options, []
        files = options.vectors or {}
        for given in given_vectors(files, self.corpus.rows(), columns=options.columns):
            kept = given.vectors if rows == list(range(len(given))) else given.vectors[rows]
            spaces.append(replace(given, vectors=np.asarray(kept, np.float32)))
        if spaces and self.corpus.order:
            warn(f"The rows of --vectors were matched to the mentions {self.corpus.order}.")
        return spaces
