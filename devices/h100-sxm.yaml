# Written by 'streamsim calibrate'. 'streamsim show' says what each parameter means.
extends: "h100-sxm-datasheet"
calibration:
  matmul:  # 1,500 rows, 4.3% off on shapes held apart
    launch: [2.669 us, 2.677 us, 2.827 us, 3.533 us, 4.301 us, 5.098 us]
    matrix: [1, 0.7221, 0.5554, 0.4023]
    narrow: 0.9142
    memory: [0.8412, 0.8413, 0.8813]
    overlap: 2.967
    weight_cache: 0.1067
    activation_cache: 0.3852
    tile_load: 46.62
    tile_store: 420.1
    wave: 0.1089 us
    last_wave: 0.09389
    split: 1.688 us
    split_store: 592.4
    by_rows: [0.9078, 1.154, 1.012, 1.007, 0.991, 0.8216]
    by_columns: [0.7667, 0.7842, 0.617]
    by_depth: [0.9404, 1.134, 1.087, 0.9569]
    quantise_launch: [9.73 us, 9.53 us, 9.903 us, 9.652 us]
    quantise_rate: 0.6137 us
    quantise_passes: 2.116
    dequantise: 1.15
  prefill_attention:  # 673 rows, 7.0% off on shapes held apart
    launch: 10.91 us
    block: 2.914 us
    least_rows: 55.93
    padding: 148.2
    matrix: [0.4587, 0.6035, 0.5935]
    narrow_matrix: [0.2769, 0.3934, 0.4752]
    lone: 0.9119
    overlap: 1.698
    memory: 1
    cache: 1.191
    cache_share: 0.5119
  decode_attention:  # 681 rows, 13.8% off on shapes held apart
    launch: 3.296 us
    block: 3.844 us
    narrow_block: 0.146
    row: 0.03782 us
    least_rows: 6.661
    padding: 188.9
    matrix: 0.2022
    narrow_matrix: 0.1316
    key: 0.01183 us
    narrow_key: 0.5734
    split_keys: 137.5
    splits: 39.53
    narrow_splits: 28.58
    merge: 4.229 us
    overlap: 1.922
    memory: 0.9208
    cache: 6.59
    cache_share: 0.2206
    ungrouped_launch: 2.006
    ungrouped_block: 0.2109
    ungrouped_key: 1.994
    ungrouped_splits: 132.2
  prefill_latent:  # 300 rows, 4.8% off on shapes held apart
    launch: 11.69 us
    block: 2.193 us
    least_rows: 126
    padding: 58.48
    matrix: [0.7452, 0.7809, 0.7731]
    narrow_matrix: [0.4268, 0.4323, 0.4267]
    lone: 0.8605
    overlap: 1.469
    memory: 0.9241
    cache: 4.947
    cache_share: 0.374
    narrow_launch: 1.275
    quantise: 1.535
  decode_latent:  # 300 rows, 8.8% off on shapes held apart
    launch: 9.483 us
    block: 1.136 us
    narrow_block: 1.423
    row: 0.01975 us
    least_rows: 38.83
    padding: 292.8
    matrix: 0.85
    narrow_matrix: 0.4378
    key: 0.001059 us
    narrow_key: 0.7419
    split_keys: 97.31
    splits: 12.99
    narrow_splits: 13.77
    merge: 3.55 us
    overlap: 2.13
    memory: 0.9459
    cache: 1.211
    cache_share: 0.6296
  experts:  # 600 rows, 10.3% off on shapes held apart
    launch: [19.6 us, 17.04 us, 21.41 us, 30.39 us]
    quantise_launch: 5.791 us
    expert_setup: 0.02102 us
    selection: 4.487 us
    matrix: 0.9929
    narrow: 0.8141
    tile_rows: 128
    tile_ends: 327.9
    first_tile: 1.857 us
    memory: [1, 0.9527, 0.827, 0.5576]
    weight_cache: 0.4861
    row_passes: 6.205
    inner_passes: 1.728
    token_passes: 1.223
    foreign_rows: 0.006757
    dequantise: 1.15
  collective:  # 180 rows, 6.6% off on shapes held apart
    launch: 4.561 us
    hop: 0.771
    link: 0.8945
    own_slice: 0.5571
    crowding: 1.017
    small_link: 0.02516
    large_start: 1.082 us
    large_hop: 0.3764 us
    fill: 2.962 us
    protocol: [0.8271, 0.6636, 0.5795, 0.4895, 0.6146, 0.7671, 1.106, 1.361, 1.431, 1.374, 1.389, 1.485, 1.259, 1.089]
    switch_link: 0.7377
    switch_start: 113.8 us
    direct_launch: 6.314 us
    direct_peer: 0.1196 us
    direct_link: 0.7564
    direct_own_slice: 0.1797
    direct_start: 5.129 us
    direct_protocol: [0.9828, 0.9734, 1.074, 0.8966, 0.7824, 0.9442]
    network_link: 0.9796
    network_start: 63.91 us
    network_hop: 1.282
    network_fill: 42.62 us
    network_tree: 0.6809
    network_relay: 0.9354
  custom_all_reduce:  # 36 rows, 3.9% off on shapes held apart
    launch: 3.028 us
    peer: 0.09584 us
    start: [0.8597, 0.9258, 0.9016, 0.9134, 0.9644]
    one_shot: 0.7527
    second_round: 24.94 us
    two_shot: 0.7061
    limit: 7.139e+06
    fallback: [0.9815, 0.998, 0.9729]
  # These are fitted apart from the rest; see docs/accuracy.md.
  streaming: {launch: 1.393 us, memory: 0.8864, cache: 1.63}  # 33 rows
  multimem: {launch: 13.08 us, link: 0.677, sm_rate: 11.19}  # 50 rows
  deepep: {start: 43.2 us, network_start: 32.2 us, link: 0.651, network_link: 0.87, sm_rate: 17.9, forwarding: 1.81}  # 1,150 rows
  deepep_low_latency: {start: 14.5 us, network_start: 9.9 us, link: 0.526, network_link: 0.903}  # 168 rows
errors:
  matmul: 0.043
  prefill_attention: 0.070
  decode_attention: 0.138
  prefill_latent: 0.048
  decode_latent: 0.088
  experts: 0.103
  collective: 0.066
  custom_all_reduce: 0.039
  streaming: 0.092
  multimem: 0.022
  deepep: 0.149
  deepep_low_latency: 0.170
