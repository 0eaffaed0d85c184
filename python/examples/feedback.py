"""Steers the roller to a point by feedback, and saves the run as `roll.sinew`."""

import numpy as np
import sinew

sim = sinew.Simulation("roller", set={"input": []}, record=True)
while sim.time < 10:
    error = np.array([3, 0, -2]) - sim.positions[sim.particles("roller")].mean(axis=0)
    sim.send("steer", object="roller", value=np.clip(0.7 * error, -1.5, 1.5))
    sim.step(6)
sim.save("roll.sinew")
print(f"It stopped {np.hypot(error[0], error[2]):.2f} m from its goal")
