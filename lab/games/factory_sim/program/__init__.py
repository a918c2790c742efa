"""Program mode. The program runs in a confined process, and the world stays in the lab's."""
