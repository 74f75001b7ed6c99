package event

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

// fill gives every field that is stored a value.
func fill(v reflect.Value) {
	switch p := v.Addr().Interface().(type) {
	case *time.Time:
		*p = time.Unix(1e9, 0).UTC()
		return
	case *json.RawMessage:
		*p = json.RawMessage(`{"a":[1]}`)
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString("<é\n\x00\"\u2028>")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64, reflect.Uint32, reflect.Float64:
		v.Set(reflect.ValueOf(7).Convert(v.Type()))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		v.Set(reflect.ValueOf(map[string]string{"key": "value"}))
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Tag.Get("json") != "-" {
				fill(value)
			}
		}
	}
}

func TestEveryKindIsReadAsItWasWritten(t *testing.T) {
	for kind, decode := range decoders {
		zero, _ := decode([]byte("{}"))
		body := reflect.New(reflect.TypeOf(zero)).Elem()
		fill(body)
		written := Event{Seq: 3, Time: time.Unix(2e9, 0).UTC(), Body: body.Interface().(Body)}
		line, err := written.MarshalJSON()
		var read Event
		if err == nil {
			err = read.UnmarshalJSON(line)
		}
		if err != nil || !reflect.DeepEqual(read, written) {
			t.Errorf("%s: %v\n%s\nwas read as %+v", kind, err, line, read)
		}
	}
}
