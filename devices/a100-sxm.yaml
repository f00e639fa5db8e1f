# Written by 'streamsim calibrate'. 'streamsim show' says what each parameter means.
extends: "a100-sxm-datasheet"
calibration:
  matmul:  # 1,500 rows, 7.0% off on shapes held apart
    launch: [2.784 us, 3.347 us, 4.504 us, 5.304 us, 5.622 us, 6.554 us]
    matrix: [0.7397, 0.8563, 1, 0.9138]
    narrow: 0.94
    memory: [0.7857, 0.8072, 0.8501]
    overlap: 3.253
    weight_cache: 0.07259
    activation_cache: 0.4873
    tile_load: 51.88
    tile_store: 188.1
    wave: 0.1636 us
    last_wave: 0.3628
    split: 1.042 us
    split_store: 206.4
    by_rows: [0.5364, 0.9408, 0.897, 0.9421, 1.025, 1.111]
    by_columns: [0.6809, 0.7827, 0.9508]
    by_depth: [1.283, 1.079, 1.234, 1.172]
    quantise_launch: [10 us, 10 us, 10 us, 10 us]
    quantise_rate: 0.62 us
    quantise_passes: 1.5
    dequantise: 1.15
  prefill_attention:  # 693 rows, 7.3% off on shapes held apart
    launch: 6.565 us
    block: 2.168 us
    least_rows: 82.66
    padding: 13.32
    matrix: [0.6102, 0.6092, 0.6102]
    narrow_matrix: [0.4, 0.4, 0.4]
    lone: 0.5508
    overlap: 1.358
    memory: 1
    cache: 2.993
    cache_share: 0.1864
  decode_attention:  # 693 rows, 11.2% off on shapes held apart
    launch: 14.42 us
    block: 0.1244 us
    narrow_block: 1
    row: 0.0698 us
    least_rows: 42.2
    padding: 371.8
    matrix: 0.85
    narrow_matrix: 0.5
    key: 0.004062 us
    narrow_key: 1
    split_keys: 152.8
    splits: 4.571
    narrow_splits: 20
    merge: 6.723 us
    overlap: 7.2
    memory: 0.7296
    cache: 1.065
    cache_share: 0.433
    ungrouped_launch: 0.5319
    ungrouped_block: 0.3767
    ungrouped_key: 5.555
    ungrouped_splits: 1
  prefill_latent:  # 300 rows, 4.3% off on shapes held apart
    launch: 11.28 us
    block: 0.9902 us
    least_rows: 100.6
    padding: 65.11
    matrix: [0.5688, 0.5644, 0.5494]
    narrow_matrix: [0.4, 0.4, 0.4]
    lone: 0.6451
    overlap: 1.376
    memory: 1
    cache: 4.907
    cache_share: 0.4435
    narrow_launch: 1.3
    quantise: 1.7
  decode_latent:  # 300 rows, 10.8% off on shapes held apart
    launch: 9.976 us
    block: 0.5216 us
    narrow_block: 1
    row: 0.00312 us
    least_rows: 64
    padding: 89.81
    matrix: 0.4039
    narrow_matrix: 0.5
    key: 0.02638 us
    narrow_key: 1
    split_keys: 363.8
    splits: 1
    narrow_splits: 20
    merge: 5.651 us
    overlap: 1.501
    memory: 0.7147
    cache: 6.678
    cache_share: 1
  experts:  # 600 rows, 11.0% off on shapes held apart
    launch: [13.71 us, 25.84 us, 30.53 us, 19.38 us]
    quantise_launch: 5.6 us
    expert_setup: 0.05006 us
    selection: 4.624 us
    matrix: 0.3946
    narrow: 0.82
    tile_rows: 32.54
    tile_ends: 128.9
    first_tile: 3.572 us
    memory: [0.9999, 0.7608, 0.433, 0.3162]
    weight_cache: 0.3081
    row_passes: 2.086
    inner_passes: 1.015
    token_passes: 0.3557
    foreign_rows: 0.7677
    dequantise: 1.15
  collective:  # 155 rows, 5.8% off on shapes held apart
    launch: 8.048 us
    hop: 0.8953
    link: 0.826
    own_slice: 0.4669
    crowding: 1.026
    small_link: 0.0225
    large_start: 4.592 us
    large_hop: 0.249 us
    fill: 5.667 us
    protocol: [0.9138, 0.7484, 0.601, 0.5187, 0.6314, 0.8434, 1.939, 1.904, 1.674, 1.655, 1.299, 1.29, 1.143, 1.052]
    switch_link: 0.526
    switch_start: 67.03 us
    direct_launch: 10.7 us
    direct_peer: 0.3635 us
    direct_link: 0.8012
    direct_own_slice: 0.3302
    direct_start: 2.712 us
    direct_protocol: [0.7717, 0.7929, 0.808, 1.187, 1.371, 1.422]
    # The network_ parameters are left at their typical values; see docs/accuracy.md.
  custom_all_reduce:  # 36 rows, 8.3% off on shapes held apart
    launch: 4.129 us
    peer: 0.1841 us
    start: [0.8591, 1.002, 1.266, 1.088, 1.047]
    one_shot: 0.5664
    second_round: 38.83 us
    two_shot: 0.9695
    limit: 3.105e+06
    fallback: [0.9942, 1.004, 0.9883]
  # These are fitted apart from the rest; see docs/accuracy.md.
  streaming: {memory: 0.7987}  # 11 rows
errors:
  matmul: 0.070
  prefill_attention: 0.073
  decode_attention: 0.112
  prefill_latent: 0.043
  decode_latent: 0.108
  experts: 0.110
  collective: 0.058
  custom_all_reduce: 0.083
  streaming: 0.071
# Its attention was measured in vLLM, and its experts in SGLang. The two have like kernels for both, so they need no factors.
stacks:
  sglang:
    prefill_attention: {bf16: {}}
    decode_attention: {bf16: {}, fp8: {}}
    experts: {bf16: {}}
  vllm:
    prefill_attention: {bf16: {}}
    decode_attention: {bf16: {}, fp8: {}}
    experts: {bf16: {}}
