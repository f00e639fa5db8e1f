# The widths are those of the config.json of meta-llama/Llama-4-Scout-17B-16E-Instruct.
name: llama-4-scout
hub_ids: [meta-llama/Llama-4-Scout-17B-16E-Instruct, meta-llama/Llama-4-Scout-17B-16E]
layers: 48
hidden: 5120
heads: 40
kv_heads: 8
vocab: 202048
max_positions: 10485760
mixers: [chunked, chunked, chunked, full]
chunk: 8192
experts: {count: 16, top_k: 1, ffn: 8192, shared_ffn: 8192}
