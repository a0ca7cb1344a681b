"""A sentence encoder of Hugging Face's, as a function from texts to vectors."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from cupcap.errors import FileError, import_extra
from cupcap.semantics.models.quantised import Floats, unit

_BATCH = 128


class Encoder:
    """The mean of a transformer's last layer over a text's tokens, at length 1. It is loaded when it is first used."""

    def __init__(self, name: str, precision: str = "float32") -> None:
        self.name, self.precision = name, precision

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        torch, transformers = import_extra("torch", "encoders"), import_extra("transformers", "encoders")
        try:
            config = transformers.AutoConfig.from_pretrained(self.name, trust_remote_code=False)
            # T5 is one half of a model that also writes text.
            auto = transformers.AutoModelForTextEncoding if config.model_type == "t5" else transformers.AutoModel
            model = auto.from_pretrained(self.name, use_safetensors=True, trust_remote_code=False)
            model.to(getattr(torch, self.precision))
            return transformers.AutoTokenizer.from_pretrained(self.name, trust_remote_code=False), model.eval()
        except (OSError, ValueError) as error:
            raise FileError(f'Cannot load the encoder "{self.name}": {str(error).splitlines()[0]}') from error

    def __call__(self, texts: Sequence[str]) -> Floats:
        """Return a row for each text. Texts of one length run together, so that no time goes on padding."""
        torch = import_extra("torch", "encoders")
        tokenizer, model = self._parts
        tokens = tokenizer(list(texts), truncation=True)["input_ids"]
        lengths = np.array([len(row) for row in tokens])
        rows = np.empty((len(texts), model.config.hidden_size), np.float32)
        with torch.inference_mode():
            for length in np.unique(lengths):
                alike = np.flatnonzero(lengths == length)
                for batch in np.split(alike, range(_BATCH, len(alike), _BATCH)):
                    rows[batch] = model(torch.tensor([tokens[at] for at in batch]))[0].mean(1).float().numpy()
        return unit(rows)
