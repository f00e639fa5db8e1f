# The widths are those of the config.json of openai/gpt-oss-20b.
name: gpt-oss-20b
hub_ids: [openai/gpt-oss-20b]
extends: gpt-oss-120b
layers: 24
experts: {count: 32}
