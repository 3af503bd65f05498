"""Playing along, and answering queries, one event at a time. Nothing here has a clock or does I/O."""
