---
base: &base {a: 1_000, b: [1.5e3, "two \u00e9", 'it''s'], c: ~}
more:
  <<: [*base, {d: true}]
  text: |
    two
    lines
...
