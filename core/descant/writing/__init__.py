"""From a clip and a request to new notes: view, plan, decode, merge."""
