stacks: {}
