extends: gb200-datasheet
