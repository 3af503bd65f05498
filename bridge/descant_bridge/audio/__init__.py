"""Clips as sound: rendered through a SoundFont or MusicGen, then written or played."""
