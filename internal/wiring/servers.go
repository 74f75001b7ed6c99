package wiring

// serversKey is where .mcp.json, and each file of its shape, lists servers.
const serversKey = "mcpServers"

// DecodeJSON reads an object from a file that may have comments and trailing commas, but no repeated key.
func DecodeJSON(data []byte) (map[string]any, error) {
	return decodeFile(jsonFormat{unique: true}, data)
}

// SetServer returns a file in the shape of .mcp.json with a new server in it. Its fields come
// from DecodeJSON. All other bytes stay.
func SetServer(data []byte, name string, order []string, values map[string]any) ([]byte, error) {
	var fields []field
	for _, key := range order {
		fields = append(fields, field{key, values[key]})
	}
	return setFields(jsonFormat{}, data, []string{serversKey, name}, fields)
}

// RemoveServer is the reverse of SetServer.
func RemoveServer(data []byte, name string) ([]byte, error) {
	return removeTable(jsonFormat{}, data, []string{serversKey, name})
}
