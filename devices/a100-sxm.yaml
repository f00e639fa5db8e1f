extends: a100-sxm-datasheet
