"""The trusted process of a seat. It has the world and the clock, and alone reads score and observation."""
