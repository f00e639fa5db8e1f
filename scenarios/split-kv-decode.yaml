# One layer of decode attention with 32 query heads over 8 cached heads of width 128, where one request is far longer
# than the others. A task reads a stretch of one head's cache, for the 4 query heads that share it.
name: Split-KV decode attention over skewed lengths
cluster: {device: h100-sxm}
dataflow:
  tasks: {request: 8, kv_head: 8}
  ranges: {keys: [32768, 4096, 2048, 1024, 512, 512, 256, 256]}
  types:
    Softmax:
      peak: {shape: [4], dtype: fp32}
      total: {shape: [4], dtype: fp32}
      weighted: {shape: [4, 128], dtype: fp32}
    Output: {heads: {shape: [4, 128], dtype: bf16}}
  stages:
    - kind: partial
      name: attend
      range: keys
      split: auto
      output: Softmax
      per_task: {read_bytes: 1024, write_bytes: 2080}  # the queries, and the partial result
      per_item: {read_bytes: 512, mma_ops: {bf16: 2048}, vector_ops: {fp32: 16}}  # a key and a value
    - {kind: reduce, name: merge, input: Softmax, per_item: {vector_ops: {fp32: 1040}}}
    - {kind: finalize, name: normalise, input: Softmax, output: Output}
