extends: h100-sxm-datasheet
