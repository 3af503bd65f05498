"""Draws the README's piano roll from a real run. `just docs` runs it."""

from pathlib import Path

import descant

DOCS = Path(__file__).parent
BEAT, ROW = 14, 6  # pixels

clip = descant.extend(descant.load(DOCS.parent / "examples" / "melody.mid"), seed=2)
(track,) = clip.tracks
top = max(note.pitch for note in track.notes) + 4
width, height = 64 * BEAT, (top - min(note.pitch for note in track.notes) + 2) * ROW
shapes = [f'<rect width="{width}" height="{height}" rx="6" fill="#171a21"/>']
shapes += [f'<path d="M{bar * 4 * BEAT} 0v{height}" stroke="#2c313d"/>' for bar in range(1, 16)]
for note in track.notes:
    box = f'x="{note.onset * BEAT:.1f}" y="{(top - note.pitch) * ROW}" width="{note.duration * BEAT - 1:.1f}"'
    shapes.append(f'<rect {box} height="{ROW}" rx="1.5" fill="{"#ffb454" if note in track.new else "#8fa3c7"}"/>')
for x, colour, label in ((8, "#8fa3c7", "yours"), (width // 2 + 8, "#ffb454", "Descant's")):
    shapes.append(f'<text x="{x}" y="16" fill="{colour}" font-family="sans-serif" font-size="12">{label}</text>')
opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
(DOCS / "images" / "roll.svg").write_text("\n".join([opening, *shapes, "</svg>\n"]))
