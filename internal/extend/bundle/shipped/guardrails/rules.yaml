# These only forbid or ask, so they need no trust. An upgrade keeps your edits.
version: 1
deny:
  - {rule: read(.env), reason: Secrets stay out of the conversation}
  - {rule: read(.env.local), reason: Secrets stay out of the conversation}
  - {rule: read(.env.*.local), reason: Secrets stay out of the conversation}
  - {rule: read(.env.production), reason: Secrets stay out of the conversation}
  - {rule: read(~/.ssh), reason: Secrets stay out of the conversation}
  - {rule: read(~/.aws), reason: Secrets stay out of the conversation}

  - {rule: sh(sudo *), reason: Nothing runs as root}

  - {rule: sh(git push *--force*), reason: Published history stays as it is}
  - {rule: sh(git push -f *), reason: Published history stays as it is}
  - {rule: sh(git push * -f *), reason: Published history stays as it is}
  - {rule: sh(git push * +*), reason: Published history stays as it is}
  - {rule: sh(git * --no-verify *), reason: The repository's own checks must run}
  - {rule: sh(git commit -n *), reason: The repository's own checks must run}

  - {rule: sh(npm publish *), reason: A person makes releases}
  - {rule: sh(pnpm publish *), reason: A person makes releases}
  - {rule: sh(yarn publish *), reason: A person makes releases}
  - {rule: sh(cargo publish *), reason: A person makes releases}
  - {rule: sh(twine upload *), reason: A person makes releases}
  - {rule: sh(docker push *), reason: A person makes releases}
  - {rule: sh(gh release create *), reason: A person makes releases}
ask:
  - {rule: sh(git push *), reason: Others will see it}
  - {rule: sh(gh pr merge *), reason: Others will see it}

  - {rule: sh(git reset *--hard*), reason: It can discard work}
  - {rule: sh(git clean *), reason: It can discard work}

  - {rule: sh(terraform apply *), reason: It changes live systems}
  - {rule: sh(terraform destroy *), reason: It changes live systems}
  - {rule: sh(kubectl apply *), reason: It changes live systems}
  - {rule: sh(kubectl delete *), reason: It changes live systems}

  - {rule: edit(.github/workflows/**), reason: CI runs this with its secrets}
  - {rule: edit(.gitlab-ci.yml), reason: CI runs this with its secrets}
  - {rule: edit(CODEOWNERS), reason: It decides who must review}
