%%
cheap: A { the first action }
dear: B { the third action }
