package secret

import (
	"reflect"

	"tenon/event"
)

// RedactEvent returns a copy of body with every string in it redacted. It goes by
// reflection, so that a field added later cannot be forgotten.
func (r *Redactor) RedactEvent(body event.Body) event.Body {
	copied := reflect.New(reflect.TypeOf(body)).Elem()
	copied.Set(reflect.ValueOf(body))
	r.redactValue(copied)
	return copied.Interface().(event.Body)
}

// redactValue changes v, but nothing that v shares with the original.
func (r *Redactor) redactValue(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(r.Redact(v.String()))
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() && v.Type().Field(i).Tag.Get("redact") != "no" {
				r.redactValue(field)
			}
		}
	case reflect.Slice:
		if v.Len() == 0 || v.Type().Elem().Kind() == reflect.Uint8 {
			return
		}
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			r.redactValue(v.Index(i))
		}
	case reflect.Map:
		if v.Len() == 0 {
			return
		}
		copied := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			entry := reflect.New(value.Type()).Elem()
			entry.Set(value)
			r.redactValue(entry)
			copied.SetMapIndex(key, entry)
		}
		v.Set(copied)
	}
}
