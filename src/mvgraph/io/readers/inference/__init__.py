"""Each module fills in unset keys of the schema, and leaves set keys as they are."""
