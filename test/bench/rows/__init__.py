"""Each module is a group of the table's rows: trials(tree) builds what they need, lines(results) words them."""
