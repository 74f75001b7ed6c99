version: 1
model: m
