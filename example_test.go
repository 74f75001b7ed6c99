package tenon_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"tenon"
	"tenon/event"
	"tenon/model/scripted"
)

// The stock agent, in a scratch folder. Leave out Env and Model to use your own settings and model.
func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)

	s, err := tenon.Open(context.Background(), tenon.Options{
		Dir:      dir,
		Settings: map[string]string{"verify": "grep hello greeting.txt"},
		Env:      []string{"PATH=" + os.Getenv("PATH"), "TENON_HOME=" + filepath.Join(dir, "home")},
		Model: scripted.Script{
			scripted.Reply(scripted.Call("write", map[string]string{"path": "greeting.txt", "content": "hello\n"})),
			scripted.Reply(scripted.Say("Done.")),
		},
	})
	if err != nil {
		log.Print(err)
		return
	}
	defer s.Close()
	result, err := s.Run(context.Background(), "Write a greeting")
	fmt.Println(result.Finished, *result.Verified, result.Changed, err)
	// Output: true true [greeting.txt] <nil>
}

// The program decides on each call that would be put to a user.
func ExampleOptions_ask() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)

	s, err := tenon.Open(context.Background(), tenon.Options{
		Dir:      dir,
		Settings: map[string]string{"mode": "default"},
		Env:      []string{"PATH=" + os.Getenv("PATH"), "TENON_HOME=" + filepath.Join(dir, "home")},
		Ask: func(q event.Question) event.Answer {
			fmt.Println("asked:", q.Tool, q.Title)
			return event.Answer{Instruction: "leave the files alone"}
		},
		Model: scripted.Script{
			scripted.Reply(scripted.Call("write", map[string]string{"path": "a.txt", "content": "a"})),
			scripted.Reply(scripted.Say("As you wish.")),
		},
	})
	if err != nil {
		log.Print(err)
		return
	}
	defer s.Close()
	result, err := s.Run(context.Background(), "Write a file")
	fmt.Println(result.Text, result.Changed, err)
	// Output:
	// asked: write a.txt
	// As you wish. [] <nil>
}
