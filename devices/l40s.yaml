# Written by 'streamsim calibrate'. 'streamsim show' says what each parameter means.
extends: "l40s-datasheet"
calibration:
  matmul:  # 1,500 rows, 10.3% off on shapes held apart
    launch: [1.972 us, 1.892 us, 2.248 us, 2.047 us, 1.78 us, 3.733 us]
    matrix: [1, 0.7616, 0.7609, 0.6826]
    narrow: 0.8999
    memory: [0.8286, 0.7199, 0.6524]
    overlap: 5.028
    weight_cache: 0.1813
    activation_cache: 0.8097
    tile_load: 66.72
    tile_store: 95.47
    wave: 0.05909 us
    last_wave: 0.3908
    split: 2.857 us
    split_store: 71.51
    by_rows: [0.8445, 1.167, 1.161, 1.144, 1.209, 1.265]
    by_columns: [0.6099, 0.6911, 0.8069]
    by_depth: [1.488, 1.269, 1.287, 1.37]
    quantise_launch: [10.48 us, 9.729 us, 10.15 us, 12.16 us]
    quantise_rate: 0.5718 us
    quantise_passes: 2.478
    dequantise: 1.15
  prefill_attention:  # 682 rows, 10.1% off on shapes held apart
    launch: 7.124 us
    block: 0.7433 us
    least_rows: 12.04
    padding: 90.69
    matrix: [0.4161, 0.4135, 0.4683]
    narrow_matrix: [0.1497, 0.4019, 0.1202]
    lone: 0.4231
    overlap: 1.442
    memory: 1
    cache: 7.934
    cache_share: 1
  decode_attention:  # 681 rows, 13.9% off on shapes held apart
    launch: 4.488 us
    block: 2.032 us
    narrow_block: 1.337
    row: 0.04048 us
    least_rows: 33.37
    padding: 81.89
    matrix: 0.8496
    narrow_matrix: 0.5494
    key: 0.001676 us
    narrow_key: 9.401
    split_keys: 103
    splits: 16.54
    narrow_splits: 1
    merge: 4.961 us
    overlap: 4.63
    memory: 0.7765
    cache: 4.965
    cache_share: 0.9865
    ungrouped_launch: 0.8552
    ungrouped_block: 0.8839
    ungrouped_key: 5.576
    ungrouped_splits: 142.3
  prefill_latent:  # 300 rows, 7.8% off on shapes held apart
    launch: 5.213 us
    block: 2.131 us
    least_rows: 60.67
    padding: 59.99
    matrix: [0.4676, 0.4477, 0.432]
    narrow_matrix: [0.4, 0.4, 0.4]
    lone: 0.3159
    overlap: 3.479
    memory: 0.6278
    cache: 7.999
    cache_share: 0.9382
    narrow_launch: 1.3
    quantise: 1.7
  decode_latent:  # 300 rows, 10.4% off on shapes held apart
    launch: 2.789 us
    block: 3.652 us
    narrow_block: 1
    row: 0.002891 us
    least_rows: 49.5
    padding: 79.63
    matrix: 0.5409
    narrow_matrix: 0.5
    key: 0.01759 us
    narrow_key: 1
    split_keys: 499.7
    splits: 1
    narrow_splits: 20
    merge: 7.607 us
    overlap: 2.109
    memory: 0.8293
    cache: 8
    cache_share: 0.9778
  experts:  # 600 rows, 13.1% off on shapes held apart
    launch: [17.66 us, 16.68 us, 15.61 us, 8.414 us]
    quantise_launch: 4.8 us
    expert_setup: 0.04001 us
    selection: 6.221 us
    matrix: 0.5275
    narrow: 1.016
    tile_rows: 19.54
    tile_ends: 157.6
    first_tile: 2.486 us
    memory: [0.8326, 0.792, 0.7022, 0.424]
    weight_cache: 0.9999
    row_passes: 3.608
    inner_passes: 0.9124
    token_passes: 1.015
    foreign_rows: 0.002225
    dequantise: 1.15
  collective:  # 132 rows, 12.0% off on shapes held apart
    launch: 5.462 us
    hop: 0.9289
    link: 0.7601
    own_slice: 0.2939
    crowding: 4.316
    small_link: 0.5601
    large_start: 2.701 us
    large_hop: 0.4634 us
    fill: 1.562 us
    protocol: [0.6956, 1.002, 1.08, 1.491, 1.139, 1.164, 0.9296, 0.9771, 0.9679, 0.8832, 0.9369, 0.9247, 0.9621, 0.9625]
    switch_link: 0.559
    switch_start: 97.05 us
    direct_launch: 8.518 us
    direct_peer: 0.2243 us
    direct_link: 0.7254
    direct_own_slice: 0.08516
    direct_start: 10.04 us
    direct_protocol: [1.231, 1.227, 1.046, 0.9553, 0.8366, 0.7687]
    # The network_ parameters are left at their typical values; see docs/accuracy.md.
  custom_all_reduce:  # 36 rows, 18.0% off on shapes held apart
    launch: 4.155 us
    peer: 0.9022 us
    start: [1.376, 1.269, 0.9749, 1.06, 1.588]
    one_shot: 0.149
    second_round: 6.613 us
    two_shot: 0.6576
    limit: 1.92e+07
    fallback: [1.041, 1.056, 0.6874]
errors:
  matmul: 0.103
  prefill_attention: 0.101
  decode_attention: 0.139
  prefill_latent: 0.078
  decode_latent: 0.104
  experts: 0.131
  collective: 0.120
  custom_all_reduce: 0.180
