"""`python -m descant_cli`, which is how the DAW scripts reach this installation."""

from descant_cli.main import main

raise SystemExit(main())
