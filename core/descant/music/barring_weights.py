"""What each feature of a barring weighs. `python -m benchmarks.fit_barring` writes this file."""

WEIGHTS = (
    # any, long, after a gap, thick, loud, low, new harmony, kick, snare, silent, first strike, last strike
    -1.38,  1.02, -0.56,  0.52,  0.02,  0.66,  0.71,  0.52,  0.01, -3.27,  2.33, -0.25,  # downbeat
     0.35,  0.23, -0.39,  0.02,  0.04,  0.78,  0.13,  0.16,  0.60,  0.42,  0.45, -0.05,  # half bar
     0.30, -0.21, -0.18,  0.35,  0.22,  0.14, -0.56,  0.02,  1.07,  0.11,  0.84,  0.82,  # weak beat
     0.62, -0.15, -0.04,  0.07, -0.07,  0.25, -0.10, -0.03,  0.67,  0.89, -0.26,  1.63,  # pushed eighth
     0.12, -0.12,  0.08,  0.14, -0.06, -0.21, -0.24, -0.11,  0.27, -0.09,  0.55, -0.71,  # eighth
    -0.09, -0.22, -0.36, -0.24, -0.22, -0.37, -0.26, -0.14,  0.25,  1.05, -0.26,  1.03,  # sixteenth
    -0.01, -0.79,  0.13, -0.15, -0.46,  0.61, -0.52,  0.73,  0.66,  0.24,  0.19,  0.90,  # late third
    -0.27, -0.70,  0.21, -0.72, -0.00, -0.92, -0.10, -0.58, -0.27,  1.00, -0.23, -1.39,  # early third
    # tempo, tempo^2, density, density^2, bars repeat, pairs repeat, three quarters, compound
     0.38, -2.50, -0.38,  0.34,  2.61,  4.90, -1.46,  1.48,
)  # fmt: skip
