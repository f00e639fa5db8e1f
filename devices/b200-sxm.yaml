# Written by 'streamsim calibrate'. 'streamsim show' says what each parameter means.
extends: "b200-sxm-datasheet"
calibration:
  matmul:  # 1,500 rows, 5.5% off on shapes held apart
    launch: [2.079 us, 2.007 us, 2.248 us, 2.797 us, 4.283 us, 5.449 us]
    matrix: [0.9997, 0.6193, 0.4784, 0.3312]
    narrow: 0.9785
    memory: [0.8211, 0.7705, 0.9382]
    overlap: 2.801
    weight_cache: 0.07169
    activation_cache: 0.295
    tile_load: 55.18
    tile_store: 473.2
    wave: 0.05259 us
    last_wave: 0.1301
    split: 0.9142 us
    split_store: 1496
    by_rows: [0.9111, 1.319, 1.071, 0.9946, 0.8807, 0.7377]
    by_columns: [0.8765, 0.9348, 0.7154]
    by_depth: [0.9958, 1.059, 1.108, 1.003]
    quantise_launch: [11.67 us, 11.49 us, 12.05 us, 15.12 us]
    quantise_rate: 0.3634 us
    quantise_passes: 1.928
    dequantise: 1.15
  prefill_attention:  # 715 rows, 5.9% off on shapes held apart
    launch: 10.33 us
    block: 2.525 us
    least_rows: 23.28
    padding: 423.5
    matrix: [0.3572, 0.5676, 0.6392]
    narrow_matrix: [0.2127, 0.359, 0.432]
    lone: 1.292
    overlap: 1.432
    memory: 1
    cache: 1
    cache_share: 0.544
  decode_attention:  # 693 rows, 5.3% off on shapes held apart
    launch: 8.205 us
    block: 0.8295 us
    narrow_block: 1.13
    row: 0.03587 us
    least_rows: 10.45
    padding: 558.6
    matrix: 0.2819
    narrow_matrix: 0.8499
    key: 0.001434 us
    narrow_key: 0.5898
    split_keys: 792.8
    splits: 7.444
    narrow_splits: 4.265
    merge: 2.199 us
    overlap: 5.44
    memory: 0.8936
    cache: 1.882
    cache_share: 0.5527
    ungrouped_launch: 1
    ungrouped_block: 1.053
    ungrouped_key: 0.9061
    ungrouped_splits: 5.21
  prefill_latent:  # 300 rows, 4.6% off on shapes held apart
    launch: 9.743 us
    block: 2.708 us
    least_rows: 127.9
    padding: 72.27
    matrix: [0.7209, 0.7433, 0.7365]
    narrow_matrix: [0.4505, 0.4595, 0.4545]
    lone: 1.469
    overlap: 1.571
    memory: 0.8169
    cache: 2.665
    cache_share: 0.2577
    narrow_launch: 1.479
    quantise: 1.685
  decode_latent:  # 300 rows, 12.1% off on shapes held apart
    launch: 3.527 us
    block: 4.911 us
    narrow_block: 0.8053
    row: 0.01771 us
    least_rows: 8.915
    padding: 95.43
    matrix: 0.85
    narrow_matrix: 0.85
    key: 0.0006443 us
    narrow_key: 0.4862
    split_keys: 432.6
    splits: 12.59
    narrow_splits: 6.556
    merge: 5.847 us
    overlap: 1.5
    memory: 0.7833
    cache: 2.082
    cache_share: 0.6923
  experts:  # 600 rows, 10.8% off on shapes held apart
    launch: [19.82 us, 17.37 us, 23.34 us, 32.85 us]
    quantise_launch: 5.969 us
    expert_setup: 0.04439 us
    selection: 5.929 us
    matrix: 0.9997
    narrow: 0.8195
    tile_rows: 128
    tile_ends: 467.4
    first_tile: 1.705 us
    memory: [0.981, 0.9413, 0.827, 0.6578]
    weight_cache: 0.5655
    row_passes: 9.655
    inner_passes: 3.641
    token_passes: 1.104
    foreign_rows: 0.004651
    dequantise: 1.15
  collective:  # 132 rows, 4.9% off on shapes held apart
    launch: 7.582 us
    hop: 1.212
    link: 0.8207
    own_slice: 0.5318
    crowding: 1.009
    small_link: 0.01771
    large_start: 0.8637 us
    large_hop: 0.6439 us
    fill: 2.393 us
    protocol: [0.6815, 0.5726, 0.5536, 0.4437, 0.4222, 0.556, 0.9161, 1.488, 3.628, 2.313, 1.561, 1.067, 1.103, 1.266]
    switch_link: 0.5666
    switch_start: 65.15 us
    direct_launch: 9.075 us
    direct_peer: 0.2186 us
    direct_link: 0.716
    direct_own_slice: 0.7937
    direct_start: 6.091 us
    direct_protocol: [1.002, 1.111, 1.276, 1.03, 0.821, 0.7478]
    network_link: 0.92
    network_start: 15 us
    network_hop: 1.5
    network_fill: 50 us
    network_tree: 0.88
    network_relay: 0.95
  custom_all_reduce:  # 36 rows, 4.6% off on shapes held apart
    launch: 5.043 us
    peer: 0.08312 us
    start: [0.9249, 0.9973, 1.019, 0.9551, 0.8668]
    one_shot: 0.6477
    second_round: 25.87 us
    two_shot: 1
    limit: 1.685e+07
    fallback: [1.037, 1.038, 1.018]
  # These are fitted apart from the rest; see docs/accuracy.md.
  streaming: {launch: 1.978 us, memory: 0.6122, cache: 1.108}  # 12 rows
  deepep: {start: 43.2 us, network_start: 32.2 us, link: 0.651, network_link: 0.87, sm_rate: 17.9, forwarding: 1.81}  # 1,150 rows
  deepep_low_latency: {start: 14.5 us, network_start: 9.9 us, link: 0.526, network_link: 0.903}  # 168 rows
errors:
  matmul: 0.055
  prefill_attention: 0.059
  decode_attention: 0.053
  prefill_latent: 0.046
  decode_latent: 0.121
  experts: 0.108
  collective: 0.049
  custom_all_reduce: 0.046
  streaming: 0.081
  deepep: 0.149
  deepep_low_latency: 0.170
