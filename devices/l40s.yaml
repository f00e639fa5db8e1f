extends: l40s-datasheet
