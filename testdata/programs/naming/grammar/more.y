%%
other: C { the second action }
