"""Speed, memory and accuracy, each beside a peer or a known answer."""
