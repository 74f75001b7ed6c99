package plugin

import (
	"encoding/json"
	"testing"

	"github.com/tidwall/gjson"
	"go.starlark.net/starlark"
)

func TestAParameterOfAnyTypeHasAnObjectAsItsSchema(t *testing.T) {
	params := starlark.NewDict(1)
	_ = params.SetKey(starlark.String("a"), starlark.NewDict(0))
	schema, err := schemaOf(params)
	if data, _ := json.Marshal(schema); err != nil || !gjson.GetBytes(data, "properties.a").IsObject() {
		t.Errorf("%s, %v", data, err)
	}
}
