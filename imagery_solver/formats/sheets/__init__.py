"""Read a problem from an image of a whole puzzle: propose cells, group them into blocks, score layouts."""
