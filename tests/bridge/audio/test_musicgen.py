"""The real code path, on tiny random models of both classes. It says nothing about how Meta's weights sound."""

import os
from contextlib import closing
from importlib.util import find_spec

import numpy as np
import pytest
import soundfile

from descant_bridge.audio.soundfont import SoundFont
from descant_bridge.audio.synth import render
from descant_cli.main import main
from descant_cli.render import SOUNDS
from midi_bytes import BASS, BEAT, CONDUCTOR, TUNE, midi_file, played, shifted, simple, track
from support import missing

os.environ["HF_HUB_OFFLINE"] = "1"
WORDS = ["<pad>", "</s>", "<unk>", "dusty", "rhodes", "harp"]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    if not (find_spec("torch") and find_spec("transformers")):
        missing("the musicgen extra")
    import torch
    import transformers as hf

    torch.set_num_threads(1)
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("models")
    text = hf.T5Config(vocab_size=len(WORDS), d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2)
    # As Meta's: 32 kHz, 50 frames a second, and four codebooks.
    codec = hf.EncodecConfig(
        sampling_rate=32_000, upsampling_ratios=[8, 5, 4, 4], target_bandwidths=[0.8], codebook_size=16,
        hidden_size=8, num_filters=2, num_lstm_layers=1,
    )  # fmt: skip
    tokens = {"pad_token_id": 16, "bos_token_id": 16}
    for kind in ("Musicgen", "MusicgenMelody"):
        sizes = {"vocab_size": 16, "hidden_size": 16, "ffn_dim": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
        decoder = getattr(hf, f"{kind}DecoderConfig")(**sizes, **tokens, initializer_factor=0.5)
        config = getattr(hf, f"{kind}Config")(text_encoder=text, audio_encoder=codec, decoder=decoder)
        model = getattr(hf, f"{kind}ForConditionalGeneration")(config)
        for layer in model.audio_encoder.quantizer.layers:  # they start as zeros, which all sound alike
            layer.codebook.embed.normal_()
        model.generation_config = hf.GenerationConfig(
            **tokens, decoder_start_token_id=16, guidance_scale=3.0, do_sample=True, max_length=1500
        )
        model.save_pretrained(folder / kind)
        vocabulary = [(word if word[0] == "<" else f"▁{word}", 0.0) for word in WORDS]
        hf.T5Tokenizer(vocab=vocabulary, extra_ids=0).save_pretrained(folder / kind)
    text.save_pretrained(folder / "T5")
    return folder


@pytest.fixture
def imagine(models, tmp_path, capsys):
    def imagine(kind, *more, notes=None, prompt="dusty rhodes", seed=1):
        (tmp_path / "in.mid").write_bytes(simple(notes=notes or TUNE))
        options = {"--model": models / kind, "--prompt": prompt, "--seed": seed, "-o": tmp_path / "out.wav"}
        words = [*[tmp_path / "in.mid"] * bool(notes), *(word for pair in options.items() for word in pair), *more]
        status = main(["render", *map(str, words)])
        return None if status else soundfile.read(tmp_path / "out.wav")[0], capsys.readouterr().err

    return imagine


@pytest.mark.parametrize("kind", ["Musicgen", "MusicgenMelody"])
def test_the_prompt_and_the_seed_decide_the_audio(imagine, kind):
    audio, said = imagine(kind, "--seconds", 0.5)
    assert audio.shape == (16_000,)
    assert 0 < np.abs(audio).max() < 0.9
    assert "audio, not notes" in said
    assert "non-commercial" in said
    assert np.array_equal(audio, imagine(kind, "--seconds", 0.5)[0])
    assert not np.array_equal(audio, imagine(kind, "--seconds", 0.5, prompt="harp")[0])
    assert not np.array_equal(audio, imagine(kind, "--seconds", 0.5, seed=2)[0])


@pytest.mark.parametrize(("kind", "follows"), [("Musicgen", False), ("MusicgenMelody", True)])
def test_the_clip_gives_the_length_and_guides_a_melody_model(imagine, kind, follows):
    (audio, said), (moved, _) = (imagine(kind, notes=shifted(TUNE[:3], semitones=step)) for step in (0, 5))
    assert len(audio) == 1.2 * 32_000
    assert np.array_equal(audio, moved) != follows
    assert ("cannot follow the clip's melody" in said) != follows


def test_the_chroma_is_what_the_models_own_filters_find_in_the_sound_of_the_melody(models):
    from transformers.audio_utils import chroma_filter_bank

    from descant.midi.reader import from_bytes
    from descant_bridge.audio.musicgen import chroma

    tune = [(0, bytes([0xC0, 73])), *played(shifted(TUNE, semitones=12))]
    with closing(render(from_bytes(simple(*tune, notes=[])), SoundFont(SOUNDS))) as sound:
        audio = np.pad(sound.read(0, sound.frames).mean(1), 12_288)
    frames = np.lib.stride_tricks.sliding_window_view(audio, 24_576)[::6144]  # its window and hop, at 48 kHz
    power = np.abs(np.fft.rfft(frames * np.hanning(24_576))) ** 2
    found = (power @ chroma_filter_bank(24_576, 12, 48_000).T).argmax(1)

    band = from_bytes(midi_file(CONDUCTOR, track(tune), track(played(BASS, 1)), track(played(BEAT, 9))))
    ours = chroma(band, 9.5)
    assert (ours.sum(1) == 1).all()
    assert (ours.argmax(1) == found[: len(ours)]).mean() > 0.8


@pytest.mark.parametrize(("kind", "cause"), [("T5", "it is a t5 model, not MusicGen"), ("none", "has no config.json")])
def test_another_model_is_refused(imagine, kind, cause):
    audio, said = imagine(kind)
    assert audio is None
    assert cause in said.splitlines()[-1]
