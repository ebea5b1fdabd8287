# What `audit` says of each row of the table in docs/coming-from-kustomize.md, planted as ../migrate/differences.yaml has it.
#
# `finds` has the findings of the row's cases in turn, and `none` says why there is none.
- row: "A list without a merge key that lacks some of the base's entries"
  finds: [advice list-replaced]
- row: "A new element whose name is a letter or two from another's"
  finds: [advice near-miss]
- row: "`[]` for a list that has a merge key"
  finds: [advice no-effect]
- row: "Another member of a one-of group"
  finds: [error one-of]
- row: "Two members of a one-of group"
  finds: [error one-of]
- row: "A changed `type`"
  finds: [error discriminator]
- row: "A field that the `type` rules out"
  finds: [error discriminator]
- row: "`$patch: replace` on an element or a resource"
  finds: [error ignored-directive, error ignored-directive]
- row: "`- $patch: replace` in a list that is absent or has no key"
  finds: [error leaked-directive, error leaked-directive]
- row: "`- $patch: merge` in a list without a key"
  finds: [error leaked-directive]
- row: "`$patch: delete` in a list without a key"
  finds: [error leaked-directive]
- row: "A bare `- $patch: delete`"
  none: It is kustomize's own way to remove a list, and it does that.
- row: "A delete, then an add, of one key"
  finds: [error ignored-directive]
- row: "`$retainKeys`, `$setElementOrder`, `$deleteFromPrimitiveList`"
  finds: [error leaked-directive, error leaked-directive, error leaked-directive]
- row: "A misspelt directive"
  finds: [warning unknown-field]
- row: "A delete or `[]` where the map or keyed list is absent"
  none: An empty map or list means what an absent one does.
- row: "A container named `\"*\"`"
  finds: [error invalid-value, error missing-image]
- row: "A patch element without its key"
  finds: [error lost-element]
- row: "A base element without its key"
  finds: [error lost-element]
- row: "A key that the base repeats"
  finds: [error lost-element, error lost-element]
- row: "A key that the patch repeats"
  finds: [error lost-element]
- row: "A port or spread constraint with its second key on one side only"
  finds: [error lost-element, error lost-element, error lost-element]
- row: "A port of the same name and another number"
  finds: [error duplicate-key]
- row: "A spread constraint with another `whenUnsatisfiable`"
  none: Kubernetes keys constraints by both fields, so a second one is valid and may be meant.
- row: "`volumeClaimTemplates`"
  finds: [advice list-replaced]
- row: "A pod spec in a custom resource"
  finds: [advice list-replaced]
- row: "A custom resource whose CRD is among the resources"
  finds: [advice list-replaced]
- row: "Lists newer than kustomize's schema, such as `schedulingGates`"
  finds: [advice list-replaced]
- row: "A key without a value in the base, such as `emptyDir:`"
  none: The API server reads a null as it does an absent key.
- row: "A number, boolean or date in a string field"
  finds: [error invalid-value, error wrong-type, error wrong-type]
- row: "A number over a quoted string, where the field is not known to be a string"
  none: A quantity means the same in quotes. Where the string is refused, Check's rules say so.
- row: "`yes` or `no` in a boolean field"
  finds: [error wrong-type]
- row: "A value of the wrong type"
  finds: [error wrong-type]
- row: "A map over a scalar or a list, in a custom resource"
  finds: [error not-built]
- row: "A map key written twice in a patch"
  finds: [advice no-effect]
- row: "A target that matches nothing"
  finds: [warning no-match]
- row: "`target: {}`"
  none: It is kustomize's own way to select everything, and it does that.
- row: "A patch without a target or a namespace"
  finds: [error not-built]
- row: "A patch without a target that deletes an absent resource"
  finds: [error not-built]
- row: "A targeted patch without a kind and name, or with several documents"
  finds: [error not-built, error not-built]
- row: "Several documents in a JSON Patch"
  finds: [advice no-effect]
- row: "A JSON Patch in YAML's flow style"
  finds: [error not-built]
- row: "`[name=app]` or `*` in a JSON Patch's path"
  finds: [error not-built, error not-built]
- row: "A JSON Patch's path without its first `/`, or with a stray `~`"
  none: The operation lands on the field that it spells, and Check judges the result.
- row: "A JSON Patch that lacks a `value`, or copies a missing field"
  none: In a custom resource a null is as good as absent. Where the field is required, Check's rules say so.
- row: "A JSON Patch's `add` over a list, labels or annotations, or of `{}` over a map"
  none: Replacing is what `add` means to kustomize, and patches that were written for it often rely on that.
