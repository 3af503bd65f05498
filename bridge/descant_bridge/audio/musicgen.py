"""Audio from words, by a MusicGen model that `transformers` runs."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil
from pathlib import Path

import numpy as np
import torch
import transformers

from descant.arrays import Floats
from descant.errors import DescantError
from descant.music.clip import Clip
from descant_bridge.audio.parts import parts_of

_CLASSES = {
    "musicgen": "MusicgenForConditionalGeneration",
    "musicgen_melody": "MusicgenMelodyForConditionalGeneration",
}
_CHROMA_HOP = 4096 / 32_000  # seconds


class MusicGen:
    def __init__(self, source: str) -> None:
        """`source` is a folder, or a name on Hugging Face."""
        transformers.logging.set_verbosity_error()
        if Path(source).expanduser().exists() or source.startswith((".", "/", "~")):
            source = str(Path(source).expanduser())
            if not Path(source, "config.json").is_file():
                raise DescantError(f"{source}: this is not a model's folder; it has no config.json")
        try:
            kind = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False).model_type
            if kind not in _CLASSES:
                raise ValueError(f"it is a {kind} model, not MusicGen")
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            self._model, found = getattr(transformers, _CLASSES[kind]).from_pretrained(
                source, use_safetensors=True, dtype=torch.float32, output_loading_info=True
            )
        except Exception as error:  # the hub, safetensors and the tokenizers each have errors of their own
            cause = str(error).strip().partition("\n")[0]
            raise DescantError(f"{source}: cannot load the model: {cause}") from None
        if lacking := [key for key in found["missing_keys"] if "decoder.layers" in key and key.startswith("decoder.")]:
            raise DescantError(f"{source}: its weights lack {min(lacking)}")  # which would be filled at random
        self._model.to("cuda" if torch.cuda.is_available() else "cpu")
        self.follows_melody = kind == "musicgen_melody"
        self.rate: int = self._model.config.audio_encoder.sampling_rate

    def generate(
        self, prompt: str, seconds: float, seed: int, clip: Clip | None, progress: Callable[[float], object]
    ) -> Floats:
        """A row a frame, a column a channel."""
        model, config = self._model, self._model.config
        inputs = dict(self._tokenizer([prompt], return_tensors="pt", return_token_type_ids=False))
        if clip and self.follows_melody:
            inputs["input_features"] = torch.from_numpy(chroma(clip, seconds))[None]
        # Each codebook runs a step behind the one before.
        steps = ceil(seconds * config.audio_encoder.frame_rate) + config.decoder.num_codebooks

        def report(tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            progress(tokens.shape[-1] / steps)
            return scores

        torch.manual_seed(seed)
        audio = model.generate(
            **{name: value.to(model.device) for name, value in inputs.items()},
            do_sample=True,
            max_new_tokens=steps,
            logits_processor=transformers.LogitsProcessorList([report]),
        )
        frames: Floats = audio[0].T.cpu().numpy()
        return frames[: round(seconds * self.rate)]


def chroma(clip: Clip, seconds: float) -> Floats:
    """The tune as the melody models take it: for each moment, one of twelve pitch classes, from C.

    They learned on the strongest class in a recording. With the notes at hand, that is the top note of the melody.
    """
    pitched = [track for track in clip.tracks if track.notes and not track.drums]
    if not pitched:
        raise DescantError("the clip has only drums, and so no melody to follow")
    tune = [track for track in pitched if track.role == "melody"] or pitched
    moments = np.arange(int(seconds / _CHROMA_HOP) + 1) * _CHROMA_HOP
    notes = np.concatenate([part.notes for part in parts_of(replace(clip, tracks=tune))])
    opening = notes[notes[:, 0].argmin(), 2]
    starts, ends, pitches, _ = notes[notes[:, 0] <= seconds].T[:, :, None]
    top = np.where((starts <= moments) & (moments < ends), pitches, -1).max(0, initial=-1)
    # The models know no rest, so the last note stands.
    top = top[np.maximum.accumulate(np.where(top >= 0, np.arange(len(top)), 0))]
    classes = np.where(top >= 0, top, opening) % 12
    return np.asarray(classes[:, None] == np.arange(12), np.float32)
