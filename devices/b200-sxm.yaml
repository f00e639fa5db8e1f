extends: b200-sxm-datasheet
